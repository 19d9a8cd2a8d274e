"""Play an example against a policy. Its state is made up: no file is read, and nothing is run."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from elf.model.decisions import Decision
from elf.model.entries import Example
from elf.model.events import FileEdit, ToolCall
from elf.policy import globs
from elf.policy.changes import BeforeAndAfter, FileChange
from elf.policy.policy import Policy
from elf.policy.regexes import encode
from elf.policy.state import Check, Run, State
from elf.workspace.paths import project_path


class ExampleState(State):
    """The state that an example's `history`, `branch`, `os` and `old` describe."""

    def __init__(self, example: Example, policy: Policy) -> None:
        self._example = example
        self._runs: dict[Check, Run] = {}
        self.edited: list[str] = []
        for step in example.history:
            if step.edit:
                self._edit(project_path(policy.root, step.edit))
            else:
                line, status = (step.pass_, 0) if step.pass_ else (step.fail, 1)
                self._record(policy.runs(ToolCall(tool="bash", command=line, exit=status)))

    def _edit(self, path: str) -> None:
        self.edited.append(path)
        self._runs = {
            c: run for c, run in self._runs.items() if not globs.any_matches(c.globs, path)
        }

    def _record(self, runs: dict[Check, Run]) -> None:
        for check, run in runs.items():
            if run.outcome != "uncounted" or self._runs.get(check) != Run("passed"):
                self._runs[check] = run

    def os(self) -> str:
        return self._example.os or "linux"  # the same on every machine

    def branch(self, directory: str) -> str | None:
        return self._example.branch or None

    def changed(self, directory: str) -> Collection[str]:
        return self.edited

    def last_run(self, check: Check) -> Run | None:
        return self._runs.get(check)

    def read(self, file: Path) -> bytes:
        return encode(self._example.old)


def decide(policy: Policy, example: Example) -> Decision:
    """Return the decision on the example's call, on its commit, or on the finish."""
    state, call = ExampleState(example, policy), tool_call(example)
    if is_finish(example):
        edits = [FileChange(path, lambda: BeforeAndAfter(b"", b"")) for path in state.edited]
        return policy.judge_finish(edits, state, agent=example.agent)
    if example.command and call.edits:  # the file is written already, and may now be committed
        contents = BeforeAndAfter(encode(example.old), encode(example.new))
        change = FileChange(project_path(policy.root, example.path), lambda: contents)
        call = replace(call, paths=(), edits=())
        at_commit = policy.judge_changes([change], state, commit=call)
        return at_commit if at_commit.findings else policy.decide(call, state)
    return policy.decide(call, state)


def is_finish(example: Example) -> bool:
    return bool(example.history) and not (example.command or example.path or example.tool)


def tool_call(example: Example) -> ToolCall:
    is_write = example.path and (example.old or example.new)
    return ToolCall(
        tool=example.tool or ("write" if example.path and not example.command else "bash"),
        command=example.command,
        paths=(example.path,) if example.path else (),
        edits=(FileEdit(example.path, content=example.new),) if is_write else (),
        input=example.input,
        cwd=example.directory,
        output=example.output,
        agent=example.agent,
    )
