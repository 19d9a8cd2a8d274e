"""Follow a session from a failure to its fix."""

import posixpath
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace

from elf.learning.fixes import programs
from elf.learning.fixes.blame import failed_steps
from elf.learning.fixes.bypasses import goes_round_a_check
from elf.learning.fixes.relatedness import is_another_try, is_same_call, is_wider_call
from elf.learning.fixes.remedies import (
    is_fixer,
    is_lint_result,
    is_remedy,
    outweighs_an_edit,
    supplies_what_is_named,
)
from elf.learning.fixes.stand_ins import stand_in
from elf.learning.fixes.steps import CommandStep, main_steps, steps
from elf.learning.fixes.symptoms import (
    cannot_be_called,
    headline,
    is_usage_error,
    missing_program,
    reports_missing,
)
from elf.learning.lessons import Lessons
from elf.model.events import EDITING_TOOLS
from elf.model.learnings import Attempt, Learning, Observation, Proof
from elf.store.learnings import Learnings

# A failure waits so long for its fix.
_MAX_STEPS = 25
_MAX_SECONDS = 3600
_MAX_ATTEMPTS = 4
_MAX_REMEDIES = 3


class FixFinder:
    """Matches a finished call to open failures. Its `text` is its command, or its tool and path."""

    def __init__(self, learnings: Learnings, call: Observation) -> None:
        self._learnings = learnings
        self._call = call
        self._lessons = Lessons(learnings, call.host, call.at)

    def failed(self, failure: Learning) -> Learning:
        """Record the failure, and count it against any known fix that has just been tried."""
        call = self._call
        failure = self._learnings.record(failure)
        for fix in self.disproved_by(failure):
            self._learnings.count_failed(fix.id)
        self._learnings.keep_attempt(
            Attempt(session=call.session, failure=failure.id, at=call.at, cwd=call.cwd)
        )
        return failure

    def disproved_by(self, failure: Learning) -> list[Learning]:
        """Return the known fixes that this call has tried in vain, one for each way."""
        tried: dict[str, Learning] = {}
        for attempt, earlier in self._attempts():
            if self._is_over(attempt) or attempt.edited:
                continue
            is_again = earlier.error_key == failure.error_key
            culprits = failed_steps(self._relative_command(attempt), failure.error)
            for fix in self._learnings.fixes_for(earlier.error_key):
                if fix.type == "first":
                    was_tried = (
                        is_again
                        and bool(attempt.remedies)
                        and fix.fix.startswith(" && ".join(attempt.remedies))
                    )
                else:
                    was_tried = any(_written(step).startswith(fix.corrected) for step in culprits)
                if was_tried and fix.corrected:
                    tried.setdefault(fix.corrected, fix)
        return list(tried.values())

    def follow(self, proof: Callable[[CommandStep], Proof], error_key: str = "") -> Learning | None:
        """Record this call as the fix of any failure that it mends. Return one such fix.

        `error_key` is that of the call's own error, if it had one.
        """
        found = None
        for place, (attempt, failure) in enumerate(self._attempts()):
            if self._is_over(attempt) or place >= _MAX_ATTEMPTS:
                self._learnings.close_attempt(attempt)
            elif failure.tool != "bash" or self._call.tool != "bash":
                found = self._follow_tool(attempt, failure) or found
            elif failure.error_key != error_key:
                found = self._follow_command(attempt, failure, proof) or found
        return found

    def _follow_tool(self, attempt: Attempt, failure: Learning) -> Learning | None:
        call = self._call
        if not call.success and call.tool != "bash":
            return None
        if call.tool == failure.tool and call.text == failure.command:
            self._learnings.close_attempt(attempt)
        elif call.tool == failure.tool and _found_the_file(failure, call.text):
            self._learnings.close_attempt(attempt)
            return self._lessons.fix(failure, call.text)
        elif call.tool in EDITING_TOOLS and not attempt.edited:
            self._learnings.keep_attempt(replace(attempt, edited=True))
        return None

    def _follow_command(
        self, attempt: Attempt, failure: Learning, proof: Callable[[CommandStep], Proof]
    ) -> Learning | None:
        """Go through the call's steps in order, noting remedies and edits until the retry."""
        culprits, line = (
            failed_steps(failure.command, failure.error),
            self._relative_command(attempt),
        )
        called, before = steps(line), {step.words for step in steps(failure.command)}
        was = attempt
        for step in called if culprits else ():
            is_retry = _retries(culprits, step, called, failure.error, attempt)
            if is_retry and _is_enough(proof(step), step, attempt, failure, step.words in before):
                self._learnings.close_attempt(attempt)
                fix = _fix(attempt, failure, culprits, step, line)
                is_fix = fix and not goes_round_a_check(failure.command, f"{fix}\n{line}")
                return self._lessons.fix(failure, fix) if is_fix else None
            if step.words not in before and is_remedy(step, culprits[-1], failure.error):
                remedy = f"({_written(step)})" if step.cwd != "." else _written(step)
                remedies = (*(each for each in attempt.remedies if each != remedy), remedy)
                attempt = replace(attempt, remedies=remedies[-_MAX_REMEDIES:])
            elif step.edits and not is_retry:
                attempt = replace(attempt, edited=True)
        # Looking into an error may take any number of commands.
        if attempt != was or not all(s.starts_with(*programs.READ_ONLY, "cd") for s in called):
            self._learnings.keep_attempt(replace(attempt, steps=attempt.steps + 1))
        return None

    def _attempts(self) -> list[tuple[Attempt, Learning]]:
        attempts = self._learnings.attempts(self._call.session)
        failures = self._learnings.get(attempt.failure for attempt in attempts) if attempts else {}
        return [(each, failures[each.failure]) for each in attempts if each.failure in failures]

    def _is_over(self, attempt: Attempt) -> bool:
        return attempt.steps >= _MAX_STEPS or self._call.at - attempt.at > _MAX_SECONDS

    def _relative_command(self, attempt: Attempt) -> str:
        """Return this call's command, as it would be run from the failure's folder."""
        here, there = self._call.cwd, attempt.cwd
        if here == there or self._call.tool != "bash":
            return self._call.text
        is_outside = posixpath.isabs(here) or posixpath.isabs(there) or ":" in here + there
        folder = here if is_outside else posixpath.relpath(f"/{here}", f"/{there}")
        return f"cd {shlex.quote(folder)} && {self._call.text}"


def _retries(
    culprits: Sequence[CommandStep],
    step: CommandStep,
    called: Sequence[CommandStep],
    error: str,
    attempt: Attempt,
) -> bool:
    """Return whether `step` redoes the last of `culprits`, and its line redoes any others."""

    def redoes(old: CommandStep, new: CommandStep) -> bool:
        return bool(new.core) and (
            _is_rerun(old, new, error, attempt)
            or is_another_try(old, new, error)
            or stand_in(old, new, headline(error)) is not None
        )

    *earlier, last = culprits
    starts = {new.core[:2] for new in called}
    return redoes(last, step) and all(
        old.core[:2] in starts or any(redoes(old, new) for new in called) for old in earlier
    )


def _is_rerun(old: CommandStep, new: CommandStep, error: str, attempt: Attempt) -> bool:
    return is_same_call(old, new, error) or (bool(attempt.remedies) and is_wider_call(old, new))


def _is_enough(
    proof: Proof, retry: CommandStep, attempt: Attempt, failure: Learning, is_unchanged: bool
) -> bool:
    """Return whether a retry shows that the failure is gone."""
    if proof is Proof.OTHER_ERROR:  # it got further, if the missing thing had been supplied
        supplied = (supplies_what_is_named(step, failure.error) for step in _remedies(attempt))
        return is_unchanged and any(supplied)
    if proof is Proof.SILENT:  # which is how a checker passes
        is_checker = retry.starts_with(*programs.LINTERS, *programs.TYPE_CHECKERS)
        # A runner may fetch another package of a missing program's name, which checks nothing.
        is_checker = is_checker and not missing_program(failure.error)
        is_mended = is_unchanged and bool(attempt.remedies) and "2>&1" not in retry.source
        return is_usage_error(failure.error) and (is_checker or is_mended)
    return proof is Proof.PASSED or (proof is Proof.STARTED and is_usage_error(failure.error))


def _fix(
    attempt: Attempt,
    failure: Learning,
    culprits: Sequence[CommandStep],
    retry: CommandStep,
    line: str,
) -> str:
    """Return the steps that made the retry work, or "" if time or an edit may have done it."""
    error, old = failure.error, culprits[-1]
    pairs = list(zip(attempt.remedies, _remedies(attempt), strict=True))
    # A step that answers the error takes the credit from those that merely came in between.
    supplied = [text for text, step in pairs if supplies_what_is_named(step, error)]
    # Once the code has changed, that is the likelier reason why anything works.
    if not _is_rerun(old, retry, error, attempt) or (len(culprits) > 1 and not attempt.remedies):
        is_evidence = not attempt.edited or cannot_be_called(headline(error))
        if len(culprits) > 1:
            is_changed = {step.words for step in culprits} - {step.words for step in steps(line)}
            return line if is_evidence and is_changed and is_usage_error(error) else ""
        if is_lint_result(old, error) and not is_fixer(retry):
            return ""
        called = steps(line)
        settings = [s.written for s in called[: called.index(retry)] if s.sets_variables]
        steps_of_fix = dict.fromkeys((*supplied, *settings, _written(retry)))
        return " && ".join(steps_of_fix) if is_evidence else ""
    credited = [
        text for text, step in pairs if not attempt.edited or outweighs_an_edit(step, error)
    ]
    again = failure.command if len(culprits) > 1 else _written(old)
    return " && ".join((*(supplied or credited), again)) if credited else ""


def _remedies(attempt: Attempt) -> list[CommandStep]:
    """Return one step for each remedy."""
    return [(main_steps(remedy) or main_steps("true"))[-1] for remedy in attempt.remedies]


def _written(step: CommandStep) -> str:
    """Return the step as it would be run from the folder in which its line began."""
    return step.written if step.cwd == "." else f"cd {shlex.quote(step.cwd)} && {step.written}"


def _found_the_file(failure: Learning, call: str) -> bool:
    """Return whether a file tool has found, in another folder, the file that it missed."""
    missed, found = (text.partition(" ")[2].rpartition("/")[2] for text in (failure.command, call))
    is_common = re.match(r"(?i)(?:index|__init__|main|mod|readme|package)\.", found)
    return bool(found) and found == missed and not is_common and reports_missing(failure.error)
