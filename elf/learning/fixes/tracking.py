"""Follow a session from a failure to its fix, and offer known fixes when a failure comes back."""

import posixpath
import shlex
from dataclasses import replace

from elf.learning.fixes.relatedness import is_another_try, is_same_call
from elf.learning.fixes.remedies import is_named_remedy, is_remedy
from elf.learning.fixes.steps import command_key, may_drop_errors
from elf.learning.fixes.symptoms import headline, is_usage_error, reports_missing
from elf.learning.lessons import Lessons
from elf.model.events import EDITING_TOOLS
from elf.model.learnings import Attempt, Learning, Observation
from elf.store.learnings import Learnings

# A failure waits so long for its fix.
_MAX_STEPS = 15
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
        blamed: set[str] = set()
        for attempt, earlier in self._open_attempts():
            is_again = earlier.id == failure.id and attempt.cwd == call.cwd
            tried = (
                self._after(attempt.remedies, earlier)
                if is_again
                else self._relative_command(attempt)
            )
            blamed.update(fix.id for fix in self._known(earlier, tried))
            if is_again and attempt.credited:
                self._learnings.withdraw_credit(attempt.credited)
                blamed.add(attempt.credited)
        for fix in blamed:
            self._learnings.count_failed(fix)
        self._learnings.keep_attempt(
            Attempt(session=call.session, failure=failure.id, at=call.at, cwd=call.cwd)
        )
        return failure

    def worked(self, output: str) -> Learning | None:
        """Record this call as the fix of any failure that it mends. Returns one such fix."""
        found = None
        for attempt, failure in self._open_attempts():
            if failure.tool != "bash" or self._call.tool != "bash":
                found = self._follow_tool(attempt, failure) or found
            elif "|" in self._call.text and failure.error and headline(failure.error) in output:
                continue  # a pipe hides the exit code, but not the error
            elif may_drop_errors(self._call.text, output):  # no proof, but perhaps a remedy
                found = self._note_step(attempt, failure, self._relative_command(attempt)) or found
            else:
                found = self._follow_command(attempt, failure) or found
        return found

    def _follow_tool(self, attempt: Attempt, failure: Learning) -> Learning | None:
        call = self._call
        if call.tool == failure.tool and call.text == failure.command:
            self._learnings.close_attempt(attempt)
        elif call.tool == failure.tool and _found_the_file(failure, call.text):
            return self._conclude(attempt, failure, call.text)
        elif call.tool in EDITING_TOOLS and not attempt.edited:
            self._learnings.keep_attempt(replace(attempt, edited=True))
        return None

    def _follow_command(self, attempt: Attempt, failure: Learning) -> Learning | None:
        command = self._relative_command(attempt)
        # Once the code has changed, that is the likelier reason why anything works.
        is_evidence = not attempt.edited or is_usage_error(failure.error)
        if is_same_call(failure.command, command, failure.error):
            uncredited = attempt.remedies[1:] if attempt.credited else attempt.remedies
            if uncredited and is_evidence:
                return self._conclude(attempt, failure, self._after(attempt.remedies, failure))
            self._learnings.close_attempt(attempt)
        elif self._known(failure, command):
            return self._conclude(attempt, failure, command)
        elif is_another_try(failure.command, self._call.text, failure.error):
            if is_evidence:
                return self._conclude(attempt, failure, command)
            self._learnings.close_attempt(attempt)
        else:
            return self._note_step(attempt, failure, command)
        return None

    def _note_step(self, attempt: Attempt, failure: Learning, command: str) -> Learning | None:
        fix, remedies = None, attempt.remedies
        if not attempt.credited and is_named_remedy(command, failure.error):
            # The agent may never run the command again, and the error has said what was needed.
            fix, remedies = self._lessons.fix(failure, self._after((command,), failure)), (command,)
        elif command not in remedies and is_remedy(failure.command, command, failure.error):
            remedies = (*remedies, command)[-_MAX_REMEDIES:]
        credited = fix.id if fix else attempt.credited
        self._learnings.keep_attempt(
            replace(attempt, steps=attempt.steps + 1, remedies=remedies, credited=credited)
        )
        return fix

    def _conclude(self, attempt: Attempt, failure: Learning, fix: str) -> Learning:
        self._learnings.close_attempt(attempt)
        return self._lessons.fix(failure, fix)

    def _open_attempts(self) -> list[tuple[Attempt, Learning]]:
        attempts = self._learnings.attempts(self._call.session)
        failures = self._learnings.get(attempt.failure for attempt in attempts) if attempts else {}
        waiting = []
        for place, attempt in enumerate(attempts):
            is_old = attempt.steps >= _MAX_STEPS or self._call.at - attempt.at > _MAX_SECONDS
            if is_old or place >= _MAX_ATTEMPTS or attempt.failure not in failures:
                self._learnings.close_attempt(attempt)
            else:
                waiting.append((attempt, failures[attempt.failure]))
        return waiting

    def _known(self, failure: Learning, command: str) -> list[Learning]:
        """Return the known fixes of this failure that are the same as `command`."""
        key = command_key(command)
        return [f for f in self._learnings.fixes_of([failure.id]) if command_key(f.fix) == key]

    def _relative_command(self, attempt: Attempt) -> str:
        """Return this call's command, as it would be run from the failure's folder."""
        here, there = self._call.cwd, attempt.cwd
        if here == there or self._call.tool != "bash":
            return self._call.text
        is_outside = posixpath.isabs(here) or posixpath.isabs(there) or ":" in here + there
        folder = here if is_outside else posixpath.relpath(f"/{here}", f"/{there}")
        return f"cd {shlex.quote(folder)} && {self._call.text}"

    @staticmethod
    def _after(remedies: tuple[str, ...], failure: Learning) -> str:
        contained = (f"({step})" if step.startswith("cd ") else step for step in remedies)
        return " && ".join((*contained, failure.command))


def best_fix(learnings: Learnings, failure: Learning) -> Learning | None:
    """Return the best fix for this command or error: the closest match, then the most reliable."""
    fixes = learnings.fixes_for(failure.command_key, failure.error_key)
    # Telling the agent to run what has just failed would send it in a circle.
    tried = command_key(failure.command)
    usable = [fix for fix in fixes if not fix.is_discredited and command_key(fix.fix) != tried]
    return max(
        usable,
        key=lambda fix: (
            fix.failure == failure.id,
            bool(fix.error_key) and fix.error_key == failure.error_key,
            fix.confidence,
            fix.last_at,
        ),
        default=None,
    )


def _found_the_file(failure: Learning, call: str) -> bool:
    """Return whether a file tool has found, in another folder, the file that it missed."""
    missed, found = (text.partition(" ")[2].rpartition("/")[2] for text in (failure.command, call))
    return bool(found) and found == missed and reports_missing(failure.error)
