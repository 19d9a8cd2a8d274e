"""Decide what a command line proves about the commands that `passed` names."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from elf.model.text import name_set
from elf.policy.parsed_call import ParsedCall
from elf.policy.patterns import pattern
from elf.policy.state import Check, Run
from elf.shell.commands import Command
from elf.workspace.paths import is_absolute

_DRY_FLAGS = name_set(
    "--collect-only --collectonly --co --fixtures --markers --setup-plan --help --version "
    "--dry-run --just-print --no-run --list --listTests"
)
# These git commands replace files that the line does not name.
_REPLACING = name_set("am apply checkout cherry-pick merge pull rebase restore revert stash switch")
_DETACHING = {
    **dict.fromkeys(("docker", "docker-compose", "podman"), ("-d", "--detach")),
    "setsid": ("-f", "--fork"),
}
_BACKGROUND_ARGUMENTS = ("run_in_background", "is_background", "background")
_ALONE = "Run it as a command of its own, or join it to others with `&&`."
_MASKS = {
    "&": "it ran in the background. Run it in the foreground.",
    "|": "a pipe hides its exit status. Leave the pipe out, or put `set -o pipefail;` first.",
    "||": f"`||` hides its exit status. {_ALONE}",
    ";": f"the command after it hides its exit status. {_ALONE}",
}


def finished_runs(
    call: ParsedCall, words: str, watched: tuple[str, ...]
) -> Iterator[tuple[Check, Run]]:
    """Yield how each run ended that a finished call made of a command that `passed` names."""
    check = Check(words, watched, call.root)
    for command in call.commands:
        if _is_run_of(check, command, call):
            yield check, _ending(call, check, command)


def last_run(call: ParsedCall, check: Check, target: Command | None) -> Run | None:
    """Return the check's last run as it will be when `target` starts, later in the same line."""
    earlier = call.commands_before(target)
    doubt = None
    for at, command in reversed(list(enumerate(earlier))):
        if target and _is_run_of(check, command, call):
            between = earlier[at + 1 :]
            cause = _dry_run(check, command) or _masking(_wrapper_masks(call, command))
            cause = cause or _replaced(call, between)
            if not cause and _gates(command, [*between, target]):
                return Run("passed")
            doubt = doubt or _uncounted(check, cause or _ungated(command))
        elif any(files_written(call, [command], check.globs)):
            return doubt
    recorded = call.state.last_run(check)
    return recorded if recorded and recorded.outcome == "passed" else doubt or recorded


def files_written(
    call: ParsedCall, commands: Iterable[Command], patterns: Sequence[str]
) -> Iterator[str]:
    """Yield the matching files, unless git ignores them, that these commands plainly change."""
    for command in commands:
        subcommand = command.program == "git" and (command.after(["rm"]) or command.after(["mv"]))
        if subcommand or command.program in ("rm", "mv"):
            paths = [path for path, _ in call.named_by(command, subcommand or 0)]
        else:
            paths = [path for path, is_read in call.opened_by(command) if not is_read]
        yield from (p for p in paths if call.matches_any(patterns, p) and not call.is_ignored(p))


def _is_run_of(check: Check, command: Command, call: ParsedCall) -> bool:
    is_match = pattern(check.command).end_in(command) is not None
    if not is_match or not is_absolute(directory := call.directory(command)):
        return is_match
    return call.root.is_relative_to(directory)  # the top of a monorepo, and no other project


def _ending(call: ParsedCall, check: Check, command: Command) -> Run:
    raw = call.raw
    is_background = any(raw.input.get(name) is True for name in _BACKGROUND_ARGUMENTS)
    masks = {"&"} if is_background else {*command.joins.masked_by, *_wrapper_masks(call, command)}
    if cause := _dry_run(check, command) or _masking(masks):
        return _uncounted(check, cause)
    if raw.outcome or (raw.exit is None and not raw.error):
        return _uncounted(check, "it gave no exit status. Run it in the foreground, to its end.")
    rest = call.commands[len(call.commands_before(command)) :]
    later = [each for each in rest if each.source != command.source]
    if raw.exit != 0:
        what = "failed, or a later command of its line did. Run it alone" if later else "failed"
        return Run("failed", f"The last run of `{check.command}` {what}.")
    if path := next(files_written(call, later, check.globs), None):
        return _uncounted(check, f"the same line then wrote {path}. Run it again.")
    if cause := _replaced(call, later):
        return _uncounted(check, cause)
    return Run("passed")


def _wrapper_masks(call: ParsedCall, command: Command) -> set[str]:
    """Return the mask of a background run if a wrapper detaches it, as `docker exec -d` does."""
    wrappers = (c for c in call.commands_before(command) if c.innermost is command.innermost)
    return {"&" for c in wrappers if not c.flags().isdisjoint(_DETACHING.get(c.program, ()))}


def _replaced(call: ParsedCall, later: Iterable[Command]) -> str:
    """Return why a run is void if git then swaps the files, as `git stash pop` does."""
    for command in later:
        if command.program == "git" and not is_absolute(call.directory(command)):
            name, *operands = command.operands() or [""]
            only_branches = name in ("checkout", "switch") and not operands
            only_looks = name == "stash" and operands[:1] in (["list"], ["show"], ["drop"])
            only_unstages = command.has("--staged", "--cached") and not command.has("--worktree")
            if name in _REPLACING and not (only_branches or only_looks or only_unstages):
                return f"`git {name}` comes after it, and may change the files. Run it after that."
    return ""


def _gates(command: Command, following: Sequence[Command]) -> bool:
    """Return whether the last of `following` runs only if `command` has succeeded."""
    # What comes after both, as in `pytest && git push; echo done`, hides nothing from the second.
    harmless = following[-1].joins.masked_by & {";", "||", "&"}
    links = {
        each.joins.before
        for each in following
        if each.source != command.source and "substitution" not in each.joins.masked_by
    }
    is_chained = "&&" in links and links <= {"&&", "|"} and command.joins.before != "||"
    return is_chained and command.joins.masked_by <= harmless


def _ungated(command: Command) -> str:
    if "|" in command.joins.masked_by:
        return _MASKS["|"]
    return "the line goes on even if it fails. Join the two with `&&`."


def _dry_run(check: Check, command: Command) -> str:
    flags = [arg for arg in command.args if arg.partition("=")[0] in _DRY_FLAGS]
    flags += ["-h"] * (command.args[-1:] == ["-h"])  # with a value, it names a host
    flags += ["-n"] * (command.program in ("make", "just") and command.has("-n"))
    flag = next((each for each in flags if each not in check.command.split()), None)
    return f"with `{flag}` it does not do its work. Run it without." if flag else ""


def _masking(masks: Collection[str]) -> str:
    causes = [cause for mask, cause in _MASKS.items() if mask in masks]
    return causes[0] if causes else f"the line hides its exit status. {_ALONE}" * bool(masks)


def _uncounted(check: Check, cause: str) -> Run:
    return Run("uncounted", f"That run of `{check.command}` does not count: {cause}")
