"""Judge the content that a `git commit` is about to record."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from elf.git.process import GitError
from elf.git.snapshots import WorkTree
from elf.model.decisions import Decision
from elf.model.events import ToolCall
from elf.model.text import name_set
from elf.obligations.changes import Sides, file_changes
from elf.obligations.marks import without_earlier
from elf.obligations.state import WorkTreeState
from elf.obligations.turns import brought_in, merges
from elf.policy.parsed_call import ParsedCall
from elf.policy.policy import Policy
from elf.shell.commands import Command
from elf.shell.limits import TooComplexError
from elf.shell.scope import FOUND

# In `git commit`, these take the next word, which is therefore no path.
_VALUE_OPTIONS = name_set(
    "-m --message -F --file -C --reuse-message -c --reedit-message -t --template --author --date "
    "--fixup --squash --cleanup --trailer --pathspec-from-file"
)
_TOO_EARLY = "These are the files as they are now. If this line mends them, run that part first."


def judge_commit(
    call: ToolCall, policy: Policy, state: WorkTreeState, muted: Collection[str]
) -> Decision:
    """Judge what the line's commits will record, after its `git add` and `git rm`."""
    parsed = ParsedCall(call, policy.root)
    try:
        commands = [
            each
            for each in parsed.commands
            if each.program == "git"
            and not each.remote
            and _runs_here(parsed.directory(each), state)
        ]
    except TooComplexError:  # such a line is blocked anyway
        return Decision()
    if not any(_is(command, "commit") for command in commands):
        return Decision()
    tree = state.facts.tree
    files = _committed_files(tree, parsed, commands)
    decision = policy.judge_changes(
        file_changes(tree, policy.root, files), state, commit=call, muted=muted
    )
    merged = brought_in(merges(tree), files, policy, state) if decision.findings else {}
    findings = without_earlier(decision.findings, merged)
    if findings and any(_may_mend(parsed, command) for command in parsed.commands):
        findings = [replace(f, detail=f"{f.detail} {_TOO_EARLY}".lstrip()) for f in findings]
    return replace(decision, findings=tuple(findings))


def _may_mend(call: ParsedCall, command: Command) -> bool:
    """Return whether the command plainly changes a file, or takes one out of the commit."""
    undoes = command.program == "git" and any(_is(command, each) for each in ("reset", "restore"))
    return undoes or any(not is_read for _, is_read in call.opened_by(command))


def _runs_here(directory: str, state: WorkTreeState) -> bool:
    """Return whether git would work on this repository. A new folder is taken to get its own."""
    return state.is_here(directory) and ("$" in directory or (state.root / directory).is_dir())


def _committed_files(
    tree: WorkTree, call: ParsedCall, commands: Sequence[Command]
) -> dict[str, Sides]:
    staged = {
        path: Sides(change.head_blob, change.index_blob, is_on_disk=False)
        for path, change in tree.uncommitted.items()
        if change.is_staged
    }
    tracked = {path for path, change in tree.uncommitted.items() if change.kind != "untracked"}

    def on_disk(paths: Collection[str]) -> dict[str, Sides]:
        return {path: Sides(tree.id_at(tree.head, path), tree.id_on_disk(path)) for path in paths}

    committed: dict[str, Sides] = {}
    for command in commands:
        if _is(command, "add") or _is(command, "stage"):
            named = _named(tree, call, command, command.operands()[1:])
            named &= tracked if command.has("-u", "--update") else named
            staged |= on_disk(named)
            tracked |= named
        elif _is(command, "rm") and (paths := command.operands()[1:]):
            with suppress(GitError):  # the command will fail as well
                removed = tree.tracked_among(call.root / call.directory(command), paths)
                staged |= {path: Sides(tree.id_at(tree.head, path), "", False) for path in removed}
        elif _is(command, "commit"):
            flags, paths = _commit_arguments(command)
            if paths:
                committed |= staged if flags & {"-i", "--include"} else {}
                committed |= on_disk(_named(tree, call, command, paths) & tracked)
            else:
                committed |= staged | on_disk(tracked if flags & {"-a", "--all"} else ())
    return {path: sides for path, sides in committed.items() if sides.old != sides.new}


def _is(command: Command, subcommand: str) -> bool:
    return command.after([subcommand]) is not None and not command.has("--dry-run", "--help")


def _named(tree: WorkTree, call: ParsedCall, command: Command, paths: Sequence[str]) -> set[str]:
    """Return the uncommitted files that the paths name, or all if those cannot be known."""
    folder = call.root / call.directory(command)
    if paths and not any("$" in path or FOUND in path for path in paths):
        with suppress(GitError):
            return tree.uncommitted_among(folder, paths)
    return set(tree.uncommitted)


def _commit_arguments(command: Command) -> tuple[set[str], list[str]]:
    """Split what follows `commit` into flags and paths, reading `-am x` as `-a -m x`."""
    flags: set[str] = set()
    paths: list[str] = []
    words = iter(command.args[command.after(["commit"]) :])
    for word in words:
        if word == "--":
            paths += words
        elif not word.startswith("-"):
            paths.append(word)
        elif word.startswith("--"):
            flags.add(word)
            if word in _VALUE_OPTIONS:
                next(words, None)
        else:
            for at, letter in enumerate(word[1:], 2):
                flags.add(f"-{letter}")
                if f"-{letter}" in _VALUE_OPTIONS or letter in "uS":  # the rest is its value
                    if at == len(word) and letter not in "uS":
                        next(words, None)
                    break
    return flags, paths
