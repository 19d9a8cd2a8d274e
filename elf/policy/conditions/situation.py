"""`agent`, `os`, `branch`, `changed` and `passed`: conditions on the situation of a call."""

import os
from dataclasses import replace

from elf.model.entries import Example, Step, When
from elf.policy import globs, runs
from elf.policy.conditions.base import AnyOf, Aspect, Evidence, Subject
from elf.policy.state import Check
from elf.policy.values import bad_command, bad_glob, bad_name
from elf.shell.commands import Command
from elf.shell.scope import join

_NEW_BRANCH_OPTIONS = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")


class Agent(AnyOf):
    key = "agent"
    looks_at = Aspect.SESSION
    checks = (bad_name,)

    def holds(self, when: When, subject: Subject) -> bool:
        agent = subject.call.raw.agent
        return bool(agent) and globs.names_match(when.agent, agent)

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        return [replace(each, agent=globs.sample(when.agent[0])) for each in so_far]


class System(AnyOf):
    key = "os"
    looks_at = Aspect.SESSION

    def holds(self, when: When, subject: Subject) -> bool:
        return subject.call.state.os() in when.os

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        return [replace(each, os=when.os[0]) for each in so_far]


class OnBranch(AnyOf):
    key = "branch"
    looks_at = Aspect.REPOSITORY
    checks = (bad_name,)
    is_split_in_diff = True

    def holds(self, when: When, subject: Subject) -> bool | Evidence:
        branch = _branch(subject)
        if not branch or not globs.names_match(when.branch, branch, ignore_case=False):
            return False
        return Evidence(f"The branch is {branch}.")

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        return [replace(e, branch=globs.sample(name)) for e in so_far for name in when.branch]


class Changed(AnyOf):
    key = "changed"
    looks_at = Aspect.REPOSITORY
    checks = (bad_glob,)

    def holds(self, when: When, subject: Subject) -> bool | Evidence:
        if subject.held and subject.call.state.changed(".") is None:
            return True  # outside git nothing could lift the entry, so it is not in force
        recent = subject.call.changes if subject.is_finish and not subject.held else None
        if recent is not None and not any(
            subject.call.matches_any(when.changed, p) for p in recent
        ):
            return False
        files = [p for p in changed_files(when, subject) if recent is None or p in recent]
        if not files:
            return False
        more = f" and {len(files) - 1} more" * (len(files) > 1)
        return Evidence(f"Changed: {files[0]}{more}.", files=tuple(files))

    def why_not(self, when: When, subject: Subject) -> str:
        return f"Nothing in {' or '.join(when.changed)} has changed."

    def samples(self, when: When, so_far: list[Example]) -> list[Example]:
        edits = [Step(edit=globs.sample(glob)) for glob in when.changed]
        return [replace(e, history=(edit,)) for e in so_far or [Example()] for edit in edits]


class Passed(AnyOf):
    key = "passed"
    looks_at = Aspect.REPOSITORY
    checks = (bad_command,)

    def holds(self, when: When, subject: Subject) -> bool:
        ran = (runs.last_run(subject.call, c, subject.command) for c in _checks(when, subject))
        return any(run and run.outcome == "passed" for run in ran)

    def why_not(self, when: When, subject: Subject) -> str:
        ran = (runs.last_run(subject.call, c, subject.command) for c in _checks(when, subject))
        *others, last = (f"`{text}`" for text in when.passed)
        names = f"{', '.join(others)} or {last}" if others else last
        never = f"There is no passing run of {names} since the last change."
        return next((run.reason for run in ran if run and run.reason), never)


def changed_files(when: When, subject: Subject) -> list[str]:
    """Return the files that match `changed`, with those that the line writes beforehand."""
    call = subject.call
    changed = call.state.changed(subject.directory)
    if changed is None:
        return []
    pending = runs.files_written(call, call.commands_before(subject.command), when.changed)
    return sorted(
        {*pending, *(path for path in changed if subject.call.matches_any(when.changed, path))}
    )


def _checks(unless: When, subject: Subject) -> list[Check]:
    watched = subject.held.changed if subject.held else ()
    return [Check(command, watched, subject.call.root) for command in unless.passed if watched]


def _branch(subject: Subject) -> str | None:
    """Return the branch as it will be: `git switch -c fix && git commit` commits to `fix`."""
    call, directory = subject.call, subject.directory
    for command in reversed(call.commands_before(subject.command)):
        is_same_tree = call.is_same_tree(call.directory(command), directory)
        if is_same_tree and (name := _switches_to(command)) is not None:
            return name
    return call.state.branch(directory)


def _switches_to(command: Command) -> str | None:
    """Return the branch that the command checks out, "" if it detaches, or None if neither."""
    if command.program != "git" or command.remote:
        return None
    if (start := command.after(["switch"]) or command.after(["checkout"])) is None:
        return None
    options = [option for option in command.parsed.options if option.position >= start]
    if created := [option.value for option in options if option.name in _NEW_BRANCH_OPTIONS]:
        return created[0]
    if any(option.name in ("-d", "--detach") for option in options):
        return ""
    names = command.operands(start)
    if len(names) != 1 or command.parsed.dashes is not None or names[0] == "-" or "$" in names[0]:
        return None
    is_file = command.args[start - 1] == "checkout" and os.path.lexists(
        join(command.directory, names[0])
    )
    return None if is_file else names[0]
