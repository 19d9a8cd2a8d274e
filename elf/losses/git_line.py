"""Say what the other git commands of a line do to the one that is being judged."""

import os
from collections.abc import Iterator, Sequence
from enum import Flag, auto
from pathlib import Path

from elf.losses.certainty import leads_to_step, separately
from elf.losses.operands import is_pattern
from elf.losses.stakes import CommandInLine
from elf.model.text import name_set
from elf.shell.commands import Command
from elf.workspace.checkout import Checkout

_READING = name_set(
    """status diff log show rev-parse rev-list ls-files ls-tree ls-remote grep blame describe
    cat-file merge-base shortlog cherry for-each-ref show-ref check-ignore reflog version help"""
)
_RENAMING_OPTIONS = name_set("-m -M --move -c -C --copy")
_PLAIN_STASH_OPTIONS = name_set("-m --message -q --quiet -u --include-untracked -a --all")


class Effect(Flag):
    """What a git command changes. A later one tolerates the effects that cannot add to its loss."""

    NONE = 0
    DISCARDS = auto()  # uncommitted changes, or puts them in a stash
    STAGES = auto()
    UNSTAGES = auto()
    COMMITS = auto()
    SWITCHES = auto()  # to another branch
    RESETS = auto()  # the current branch, with its files
    FETCHES = auto()  # or pushes
    MOVES_BRANCH = auto()  # to commits that have another holder, as a pull does
    OTHER = auto()


# The subcommands whose effect does not depend on their options.
_EFFECTS = {
    **dict.fromkeys(_READING, Effect.NONE),
    **dict.fromkeys(["stash list", "stash show"], Effect.NONE),
    **dict.fromkeys(["worktree list", "worktree remove", "worktree prune"], Effect.NONE),
    **dict.fromkeys(["stash pop", "stash apply", "stash branch"], Effect.OTHER),
    **dict.fromkeys(["stash", "clean"], Effect.DISCARDS),
    **dict.fromkeys(["push", "remote"], Effect.FETCHES),
    **dict.fromkeys(["add", "apply"], Effect.STAGES),
    **dict.fromkeys(["pull", "merge"], Effect.MOVES_BRANCH),
    "commit": Effect.COMMITS,
}


def subcommand(command: Command) -> str:
    return next(iter(command.operands()), "") if command.program == "git" else ""


def arguments(command: Command) -> list[str]:
    """Return the operands after the subcommand."""
    return command.operands()[1:]


def earlier_effects(step: CommandInLine, checkout: Checkout, tolerated: Effect) -> Effect:
    """Return the effects of the line so far on this repository. Raise for any not `tolerated`."""
    effects = Effect.NONE
    for _, earlier in _earlier(step, checkout):
        effects |= _effect(earlier)
        if effects & ~tolerated:
            raise separately(earlier)
    return effects


def has_stashed(
    step: CommandInLine, checkout: Checkout, paths: Sequence[str], *, untracked: bool = False
) -> bool:
    """Return whether the step runs only once the changes at `paths`, or all, are in a stash."""
    for at, earlier in _earlier(step, checkout):
        options = {option.name for option in earlier.parsed.options} - {"-C"}
        if (
            _stash_covers(earlier, step.command, paths)
            and options <= _PLAIN_STASH_OPTIONS
            and (not untracked or earlier.has("-u", "--include-untracked", "-a", "--all"))
            and _checkout_of(earlier) == checkout
            and leads_to_step(at, step)
        ):
            return True
    return False


def newly_held(step: CommandInLine, checkout: Checkout) -> Iterator[str]:
    """Yield the revisions to which the line first gives a new branch or tag."""
    dropped = dropped_refs(step)
    for at, earlier in _earlier(step, checkout):
        if _effect(earlier) not in (Effect.NONE, Effect.DISCARDS):
            return  # revisions may mean other commits from here on
        is_plain = all(option.name == "-C" for option in earlier.parsed.options)
        if subcommand(earlier) in ("branch", "tag") and is_plain and arguments(earlier):
            name, *start = arguments(earlier)
            is_kept = dropped.isdisjoint([f"refs/heads/{name}", f"refs/tags/{name}"])
            if is_kept and _checkout_of(earlier) == checkout and leads_to_step(at, step):
                yield start[0] if start else "HEAD"


def dropped_refs(step: CommandInLine) -> set[str]:
    """Return the refs that any part of the line deletes by name, or points elsewhere."""
    refs = set()
    for command in step.call.commands:
        if subcommand(command) in ("branch", "tag"):
            folder = "heads" if subcommand(command) == "branch" else "tags"
            folder = "remotes" if command.has("-r", "--remotes") else folder
            names = [f"refs/{folder}/{name}" for name in arguments(command)]
            if command.has("-d", "-D", "--delete"):
                refs.update(names)
            elif command.has("-f", "--force"):
                refs.update(names[:1])
    return refs


def drops_remote_branches(step: CommandInLine) -> bool:
    """Return whether the line prunes, deletes or overwrites branches of a remote."""
    return any(
        command.has("-p", "--prune", "-d", "--delete", "--force-with-lease")
        or any(word in ("prune", "remove", "rm") or word[:1] == ":" for word in arguments(command))
        for command in step.call.commands
        if subcommand(command) in ("fetch", "pull", "push", "remote")
    )


def _earlier(step: CommandInLine, checkout: Checkout) -> Iterator[tuple[int, Command]]:
    for at, command in enumerate(step.before):
        if command.program == "git" and not command.remote:
            other = _checkout_of(command)
            if "$" in command.directory or (other and other.common_dir == checkout.common_dir):
                yield at, command


def _stash_covers(stash: Command, command: Command, paths: Sequence[str]) -> bool:
    action, *stashed = arguments(stash) or ["push"]
    if subcommand(stash) != "stash" or action not in ("push", "save"):
        return False
    if action == "save" or not stashed:
        return True
    is_literal = not any(is_pattern(str(word)) or word.startswith(":") for word in stashed)
    is_same_folder = stash.directory == command.directory
    return is_literal and is_same_folder and bool(paths) and set(paths) <= set(stashed)


def _checkout_of(command: Command) -> Checkout | None:
    return Checkout.around(Path(os.path.realpath(command.directory)))


def _effect(command: Command) -> Effect:
    name, words = subcommand(command), arguments(command)
    if effects := [
        _EFFECTS[key] for key in (" ".join([name, *words[:1]]), name) if key in _EFFECTS
    ]:
        return effects[0]
    match name:
        case "branch" | "tag":
            if _own_flags(command) & _RENAMING_OPTIONS:
                return Effect.OTHER
            moves = command.has("-f", "--force") and not command.has("-d", "--delete")
            return Effect.MOVES_BRANCH if moves else Effect.NONE
        case "fetch" if ":" not in "".join(words[1:]):  # a refspec can move a local branch
            return Effect.FETCHES
        case "restore" if command.has("-S", "--staged") and not command.has("-W", "--worktree"):
            return Effect.OTHER if command.has("-s", "--source") else Effect.UNSTAGES
        case "restore":
            return Effect.DISCARDS
        case "checkout" | "switch" if not {"-B", "-C"} & _own_flags(command):
            is_switch = name == "switch" or command.has("-b") or not _names_files(command)
            return Effect.SWITCHES if is_switch else Effect.DISCARDS
        case "reset" if command.has("--hard"):
            return Effect.DISCARDS if words in ([], ["HEAD"]) else Effect.RESETS
        case "reset" if words[:1] in ([], ["HEAD"]) or _is_on_disk(words[0], command):
            return Effect.UNSTAGES
    return Effect.OTHER


def _own_flags(command: Command) -> frozenset[str]:
    """Return the subcommand's flags, without git's own `-C`."""
    return command.flags(command.parsed.operands[0])


def _names_files(command: Command) -> bool:
    words = arguments(command)
    is_explicit = command.parsed.dashes is not None or len(words) > 1
    return is_explicit or any(_is_on_disk(word, command) for word in words)


def _is_on_disk(word: str, command: Command) -> bool:
    return os.path.lexists(os.path.join(command.directory, word))
