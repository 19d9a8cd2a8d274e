"""Turn a host's events into observations and learnings. Each event is one transaction."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from elf.learning.capture import excerpts, log, status
from elf.model.decisions import Decision
from elf.model.errors import ElfError
from elf.model.events import EDITING_TOOLS, Event, Message, ToolCall
from elf.model.learnings import UNPROVEN, Learning, Observation
from elf.model.settings import Settings
from elf.privacy.redaction import MARKER, redacted_excerpt
from elf.store.learnings import Learnings
from elf.store.observations import Observations
from elf.store.usage import Usage
from elf.workspace.project import Workspace

_SIZE_CHECK_EVERY = 250  # observations
_MOST_IN_A_TURN = 5000


class Result(NamedTuple):
    """A finished call as it will be recorded."""

    seen: Observation
    portable: Observation  # the same, with no path of this work tree
    failure: Learning | None  # if it failed, even behind a pipe
    is_lesson: bool  # whether that is worth recording even if the error is not known yet
    is_silent: bool = False  # whether it exited with 0, and printed nothing that would tell more


class Observer:
    """Records one event. A guard's answer needs only `decision`, so the others import late."""

    def __init__(
        self, workspace: Workspace, learnings: Learnings, settings: Settings, host: str
    ) -> None:
        self._root = workspace.root
        self._learnings = learnings
        self._journal = learnings.journal
        self._observations = Observations(learnings.journal, learnings.project)
        self._usage = Usage(learnings.journal, learnings.project)
        self._file = settings.observations_file
        self._host = host

    def prompt(self, message: Message) -> None:
        from elf.learning.capture.corrections import find_correction, is_a_persons
        from elf.learning.lessons import Lessons

        if message.source != "user" or not (excerpt := excerpts.message_excerpt(message.text)):
            return
        seen = excerpts.observation_of(message, "user_message", self._host, text=excerpt)
        said = redacted_excerpt(excerpts.without_own_blocks(message.text).strip(), 1000)
        correction = find_correction(said) if is_a_persons(message) else None
        with self._journal.transaction():
            if correction and MARKER not in "".join(correction):
                learned = Lessons(self._learnings, "user").correction(
                    *correction, "tool-preference"
                )
                seen = replace(seen, learning=learned.id)
            self._add(seen)
        self._copy_to_file(seen)

    def decision(self, call: ToolCall, decision: Decision) -> None:
        fields = excerpts.call_fields(call, self._root)
        rewritten = decision.rewritten
        entries = [finding.entry.id for finding in decision.blocks]
        seen = []
        if rewritten:
            becomes = excerpts.command_excerpt(rewritten.command)
            ids = [entry.id for entry in rewritten.entries]
            details = {"entries": ids, "mode": rewritten.mode, "becomes": becomes}
            seen.append(self._observe(call, "rewrite", **fields, details=details))
            entries += ids
        if decision.blocked:
            seen.append(self._observe(call, "block", **fields, details={"entries": entries}))
        else:
            seen.append(self._observe(call, "tool_call_start", **fields))
        counts = {
            "blocks": decision.blocked,
            "warnings": bool(decision.warnings),
            "rewrites": bool(rewritten),
        }
        with self._journal.transaction():
            for each in seen:
                self._add(each)
            self._usage.tally(seen[0].at, counts)
            self._usage.count_uses(seen[0].at, [*entries, *(w.entry.id for w in decision.warnings)])
        self._copy_to_file(*seen)

    def read_result(self, call: ToolCall) -> Result:
        """Work out what a finished call teaches, and store nothing."""
        seen = self._ending(call, status.succeeded(call))
        if seen.success is False or (seen.success and status.may_hide_a_failure(call)):
            return self._examine(call, seen)
        return Result(seen, self._portable(seen), None, False)

    def result(self, result: Result, blamed: Iterable[str]) -> None:
        """Record a finished call, and count a repeated failure against the `blamed` ids."""
        seen = self._timed(result.seen)
        with self._journal.transaction():
            if result.is_lesson or self._may_mend(seen):
                seen = self._learn(result._replace(seen=seen), blamed)
            self._add(seen)
        self._copy_to_file(seen)

    def compaction(self, event: Event) -> None:
        self._add(seen := self._observe(event, "compaction"))
        self._copy_to_file(seen)

    def end_of_turn(self, event: Event) -> None:
        with self._journal.transaction():
            since = self._observations.last_time(event.session, "session_end") or 0
            types = ("user_message", "tool_call_start", "tool_call_end")
            if not (turn := self._observations.since(event.session, since, types, _MOST_IN_A_TURN)):
                return
            calls = [each for each in turn if each.type == "tool_call_end"]
            edits = (each for each in calls if each.success and each.tool in EDITING_TOOLS)
            totals = {
                "tool_count": len(calls),
                "files_modified": len({path for edit in edits for path in edit.paths}),
                "observations_dropped": 0,
            }
            seen = self._observe(event, "session_end", details=totals)
            seen = replace(seen, duration_ms=round((seen.at - turn[0].at) * 1000))
            self._add(seen)
        self._copy_to_file(seen)

    def _examine(self, call: ToolCall, seen: Observation) -> Result:
        """Read the output of a call that failed, or whose exit code may hide a failure."""
        from elf.learning.capture import failures

        if seen.success and failures.is_unproven(call):
            seen = replace(seen, details={UNPROVEN: True})
        if seen.success is False or (UNPROVEN in seen.details and failures.hides_an_error(call)):
            from elf.learning.lessons import Lessons

            error = excerpts.error_excerpt(call, seen.text)
            said = self._portable(replace(seen, error=error))
            seen = seen if seen.success else replace(seen, error=error)
            if failures.is_failure(call, seen.text, error):
                failure = Lessons(self._learnings, self._host, seen.at).unrecorded_failure(
                    said.text, said.error, call.exit, tool=call.tool, cwd=seen.cwd
                )
                return Result(
                    seen, said, failure, failures.is_worth_learning(call, seen.text, error)
                )
        is_silent = bool(seen.success) and failures.is_silent(call)
        return Result(seen, self._portable(seen), None, False, is_silent)

    def _may_mend(self, seen: Observation) -> bool:
        """Return whether the session has an open failure that a call of this tool bears on."""
        failed_tools = self._learnings.awaited_tools(seen.session)
        return seen.tool in failed_tools or (bool(failed_tools) and seen.tool in EDITING_TOOLS)

    def _learn(self, result: Result, blamed: Iterable[str]) -> Observation:
        """Record the call's failure or fix. Return its observation, linked to what was learned."""
        from elf.learning.capture.failures import proof_of
        from elf.learning.fixes.tracking import FixFinder

        seen, failure = result.seen, result.failure
        finder = FixFinder(self._learnings, result.portable)
        proof = partial(proof_of, seen=seen, failure=failure, is_silent=result.is_silent)
        learned = finder.follow(proof, failure.error_key if failure else "")
        self._usage.tally(seen.at, {"fixes": learned is not None})
        if failure and result.is_lesson:
            learned = finder.failed(failure)
            seen = replace(seen, success=False, error=seen.error or failure.error)
            self._usage.tally(seen.at, {"failures": 1, "repeated_failures": learned.count > 1})
            self._usage.count_repeat_failure(seen.at, blamed)
        return replace(seen, learning=learned.id) if learned else seen

    def _ending(self, call: ToolCall, success: bool | None) -> Observation:
        return self._observe(
            call,
            "tool_call_end",
            **excerpts.call_fields(call, self._root),
            success=success,
            exit_code=call.exit,
            duration_ms=call.duration_ms,
            details={"outcome": call.outcome} if call.outcome else {},
        )

    def _timed(self, seen: Observation) -> Observation:
        """Fill in the call's duration from its start, if the host gave none."""
        if seen.duration_ms is None and seen.call:
            started = self._observations.last_time(seen.session, "tool_call_start", seen.call, 50)
            if started:
                return replace(seen, duration_ms=round((seen.at - started) * 1000))
        return seen

    def _portable(self, seen: Observation) -> Observation:
        """Make the root's path relative, so that a lesson holds in any work tree."""
        command = seen.text if seen.tool == "bash" else " ".join((seen.tool, *seen.paths[:3]))
        root, error = self._root.as_posix(), seen.error
        if root in command + error and root != "/" and not posixpath.isabs(seen.cwd):
            pattern = rf"(?<![\w./-]){re.escape(root)}(?![\w.-])"
            upward = posixpath.relpath("/", f"/{seen.cwd}")
            command, error = (re.sub(pattern, upward, text) for text in (command, error))
        return replace(seen, text=re.sub(r"""^cd ["']?\./?["']? && """, "", command), error=error)

    def _observe(self, event: Event, type_: str, **fields: Any) -> Observation:
        return excerpts.observation_of(event, type_, self._host, **fields)

    def _add(self, seen: Observation) -> None:
        if self._observations.add(seen) % _SIZE_CHECK_EVERY == 0:
            from elf.learning.cleanup import enforce_size_cap  # so few events need it

            enforce_size_cap(self._journal, self._learnings.project, batches=1)

    def _copy_to_file(self, *seen: Observation) -> None:
        if not self._file:
            return
        # The journal has the event by now, so raising would have it recorded twice.
        try:
            for each in seen:
                log.append(log.file_named(self._file, self._root), each)
        except ElfError as error:
            self._journal.notices.append(str(error))
