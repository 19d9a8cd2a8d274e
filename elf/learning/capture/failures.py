"""Decide which calls failed, and which of those failures are worth remembering."""

import re

from elf.learning.capture.excerpts import without_own_blocks
from elf.learning.fixes import programs
from elf.learning.fixes.blame import failed_steps, is_misused
from elf.learning.fixes.steps import (
    CommandStep,
    last_chain,
    main_steps,
    may_drop_errors,
    shows_files,
    steps,
)
from elf.learning.fixes.symptoms import (
    cannot_be_called,
    ends_in_error,
    headline,
    is_fixable,
    looks_clean,
    missing_program,
    reports_error,
    signature,
)
from elf.model.events import ToolCall
from elf.model.learnings import UNPROVEN, Learning, Observation, Proof

OWN_TOOLS = ("elf", "mem_search", "mem_save")
# Not 129, which is git's answer to a wrong flag more often than it is a hang-up.
_STOPPED = (130, 141, 143, -1, -2, -13, -15, 0xC000013A)  # Ctrl-C, closed pipe, kill
_CANNOT_RUN = (126, 127)
_PYTEST_MISUSED = 4
_ENDS = 2000  # characters at each end of a success's output that are searched for an error
_CONFLICT = r"CONFLICT \(|could not apply|[Uu]nmerged (?:files|paths)|needs merge"

# The patterns are for text in lower case.
_CUT_SHORT = (
    r"^keyboardinterrupt|^\^c|(?:interrupted|aborted|cancell?ed) by (?:the )?user|user aborted"
    r"|tool execution (?:was )?(?:aborted|interrupted)|childprocess\.kill|^(?:aborted|interrupted)$"
    r"|user (?:has )?(?:rejected|denied|dismissed|specified a rule)|user doesn't want to"
    r"|permission to use .{0,300} denied|requested permissions? to"
)
_TESTS_RAN = (
    r"\d failed(?:, \d+ \w+| in \d| \| \d| \(\d)|\d passed, \d+ failed|\d failing$|^\s*--- fail: "
    r"|^failed \S+(?:::|\.py\b)|^failed \((?:failures|errors)=|test result: failed|^not ok \d"
    r"|\d examples?, \d+ failures?|^tests?:? +\d+ failed|tests run: \d|\d tests? completed, \d"
    r"|^\s*[1-9]\d* fail$|\d passed, .{0,80}\d (?:failed|exceptions?)"
)
_CANNOT_START = (
    r"no module named|cannot find (?:module|package)|missing script|no rule to make|not installed"
    r"|not found: |enoent|no such file|error collecting|importerror|no test specified"
    r"|could not find|cannot load such|not configured|improperlyconfigured|no required module"
    r"|failed to load|go\.mod file not found|executable doesn't exist|couldn't find"
)
_RED = (
    r"assert|\bexpected|^\s*[✕✗×●]|^\s*fail(?:ed)?\b(?! to)|(?:\d|tests?) fail"
    r"|\bfailures?\b|\btest\w*\b.{0,200}\bfailed$"
)
_SUITE_DID_NOT_LOAD = r"test suite failed to run|failed suites"
_FINDING = r"(?m)\.\w{1,4}:\d+|^\s+\d+:\d+ +(?:error|warning)"


def hides_an_error(call: ToolCall) -> bool:
    """Return whether a line that exited with 0 shows an error from a step whose status it hides."""
    if not reports_error(output := without_own_blocks(_ends(call.output))):
        return False
    masked = [step for step in steps(call.command) if step.joins.masked_by and step.core]
    lines = [line.strip() for line in output.splitlines() if reports_error(line)]
    if any(is_misused(step, line) for line in filter(cannot_be_called, lines) for step in masked):
        return True
    # What a viewer prints may hold anyone's errors.
    acts = any(not step.starts_with(*programs.READ_ONLY, *programs.PREPARING) for step in masked)
    is_stated = acts and (signature(headline(output)) or tests_ran(output))
    return bool(is_stated) and not shows_files(call.command)


def is_unproven(call: ToolCall) -> bool:
    """Return whether the output leaves open that a step with a hidden status has failed."""
    return not looks_clean(_ends(call.output)) or may_drop_errors(call.command, call.output)


def is_silent(call: ToolCall) -> bool:
    """Return whether a line printed nothing, though its errors were in view."""
    return not (call.output.strip() or call.error or may_drop_errors(call.command, ""))


def proof_of(
    step: CommandStep, seen: Observation, failure: Learning | None, is_silent: bool
) -> Proof:
    """Return what a call shows of one of its steps. With no exit code, it shows nothing."""
    if seen.success and not step.joins.masked_by:
        return Proof.PASSED
    if failure:
        if step.words not in [each.words for each in failed_steps(failure.command, failure.error)]:
            return Proof.NONE
        did_its_job = tests_ran(failure.error) or is_fixable(failure.error)
        return Proof.STARTED if did_its_job else Proof.OTHER_ERROR
    if is_silent and step.joins.masked_by == {"|"}:
        return Proof.SILENT
    is_visible = step.joins.masked_by <= {"|", ";", "||"} and step.joins.before != "||"
    is_clean = seen.success and UNPROVEN not in seen.details
    return Proof.STARTED if is_visible and is_clean else Proof.NONE


def is_failure(call: ToolCall, command: str, error: str) -> bool:
    """Return whether something went wrong. `command` and `error` are the stored excerpts."""
    if call.outcome or call.exit in _STOPPED or call.tool in OWN_TOOLS or _is_own(call, error):
        return False
    if re.search(_CUT_SHORT, error.lower(), re.MULTILINE):
        return False
    if call.tool != "bash":
        return bool(error)
    return bool(command) and not _is_negative_answer(call.exit, command, error)


def is_worth_learning(call: ToolCall, command: str, error: str) -> bool:
    """Return whether a failure is a lesson even if its error is not known yet."""
    if call.tool != "bash" or call.exit in _CANNOT_RUN or is_fixable(error):
        return True
    if call.exit == 0 and not (cannot_be_called(headline(error)) or ends_in_error(error)):
        return False
    return not (re.search(_CONFLICT, error) or _is_test_or_lint_result(call.exit, command, error))


def tests_ran(error: str) -> bool:
    """Return whether the output reports the results of tests."""
    said = error.lower()
    did_not_load = re.search(_SUITE_DID_NOT_LOAD, said) and re.search(_CANNOT_START, said)
    return bool(re.search(_TESTS_RAN, said, re.MULTILINE)) and not did_not_load


def _ends(output: str) -> str:
    return output if len(output) <= 2 * _ENDS else f"{output[:_ENDS]}\n{output[-_ENDS:]}"


def _is_own(call: ToolCall, error: str) -> bool:
    said = (call.output, call.error)
    if any("<elf-blocked>" in text for text in said):
        return True
    # What is left may be no more than the host's own "Error:" before the block.
    return any("<elf-" in text for text in said) and not signature(headline(error))


def _is_negative_answer(exit_code: int | None, command: str, error: str) -> bool:
    """Return whether the exit code only means "no", as grep's does. In `a && grep`, it may not."""
    if exit_code not in (1, 123):  # 123 is what xargs makes of 1
        return False
    deciding = [step for step in last_chain(steps(command)) if step.joins.after != "|"]
    answering = [
        s for s in deciding if s.starts_with(*programs.PREDICATES) or "!" in s.joins.masked_by
    ]
    if not answering or missing_program(error) in [step.program for step in answering]:
        return False
    others = [s for s in deciding if s not in answering and s.program not in programs.PREPARING]
    return not (reports_error(error) and (others or "cd: " in error))


def _is_test_or_lint_result(exit_code: int | None, command: str, error: str) -> bool:
    """Return whether the failure is a red test or a lint finding, so the command did its job."""
    said, called = error.lower(), main_steps(command)
    if re.search(_TESTS_RAN, said, re.MULTILINE):
        return tests_ran(error)
    if any(step.starts_with(*programs.LINTERS) or step.runs("lint") for step in called):
        return bool(re.search(_FINDING, error)) and not missing_program(error)
    if not any(step.starts_with(*programs.TESTS) or step.runs("test") for step in called):
        return False
    if exit_code == _PYTEST_MISUSED or missing_program(error) or re.search(_CANNOT_START, said):
        return False
    return not said or bool(re.search(_RED, said, re.MULTILINE))
