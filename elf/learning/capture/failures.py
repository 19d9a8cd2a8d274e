"""Decide which calls failed, and which of those failures are worth remembering."""

import re

from elf.learning.fixes import programs
from elf.learning.fixes.steps import Step, last_chain, main_steps, steps
from elf.learning.fixes.symptoms import error_key, is_distinctive, missing_program, reports_error
from elf.model.events import ToolCall

OWN_TOOLS = ("elf", "mem_search", "mem_save")
_STOPPED = (129, 130, 141, 143, -1, -2, -13, -15, 0xC000013A)  # hang-up, Ctrl-C, closed pipe, kill
_CANNOT_RUN = (126, 127)
_PYTEST_MISUSED = 4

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
_FINDING = r"(?m)\.\w{1,4}:\d+|^\s+\d+:\d+ +(?:error|warning)|(?i:would reformat|code style issues)"


def succeeded(call: ToolCall) -> bool | None:
    """Return whether the host reported success, or None if it did not say. Output is ignored."""
    if call.outcome:
        return False
    if call.exit is not None:
        return call.exit == 0
    if call.error:
        return False
    return None if call.tool == "bash" else True


def is_worth_learning(call: ToolCall, command: str, error: str) -> bool:
    """Return whether a failure is worth learning. `command` and `error` are the stored excerpts."""
    if call.outcome or call.exit in _STOPPED or call.tool in OWN_TOOLS or _is_own(call, error):
        return False
    if re.search(_CUT_SHORT, error.lower(), re.MULTILINE):
        return False
    if call.tool != "bash":
        return bool(error)
    if not command or _is_negative_answer(call.exit, command, error):
        return False
    return call.exit in _CANNOT_RUN or not _is_test_or_lint_result(call.exit, command, error)


def _is_own(call: ToolCall, error: str) -> bool:
    said = (call.output, call.error)
    if any("<elf-blocked>" in text for text in said):
        return True
    # What is left may be no more than the host's own "Error:" before the block.
    return any("<elf-" in text for text in said) and not is_distinctive(error_key(error))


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
        return not (re.search(_SUITE_DID_NOT_LOAD, said) and re.search(_CANNOT_START, said))
    if any(step.starts_with(*programs.LINTERS) or _runs(step, "lint") for step in called):
        return bool(re.search(_FINDING, error)) and not missing_program(error)
    if not any(step.starts_with(*programs.TESTS) or _runs(step, "test") for step in called):
        return False
    if exit_code == _PYTEST_MISUSED or missing_program(error) or re.search(_CANNOT_START, said):
        return False
    return not said or bool(re.search(_RED, said, re.MULTILINE))


def _runs(step: Step, task: str) -> bool:
    """Return whether the step runs the task, as `npm run test:unit` and `./run-tests.sh` do."""
    names = [word.rpartition("/")[2] for word in step.core[:3] if not word.startswith("-")]
    if step.starts_with(*programs.READ_ONLY, *programs.CHANGING_FILES, "git", "cd", "psql"):
        return False
    pattern = rf"(?:run[-_])?{task}s?(?::[\w:-]+|-\w+|\.sh)?"
    return any(re.fullmatch(pattern, name) for name in names) and "install" not in names
