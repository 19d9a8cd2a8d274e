"""Cut events down to what may be stored: never a secret, a file's contents or ELF's own words."""

import re
import time
from pathlib import Path
from typing import Any

from elf.model.events import Event, ToolCall
from elf.model.learnings import Observation
from elf.privacy.redaction import is_wholly_private, redacted_excerpt, without_echoes
from elf.workspace.paths import project_path

LEFT_OUT = "…"
MESSAGE_CHARS = 100
_COMMAND_CHARS = 2000
_ERROR_HEAD, _ERROR_TAIL = 600, 900
_SEARCHED = 3000  # characters at each end of an output, for the line that states the error
_MAX_PATHS = 20

_OWN_BLOCK = r"(?s)<(elf-[a-z]{1,20})>.*?(?:^[ \t>]*</\1>|\Z)"
_OWN_BLOCK_ON_ONE_LINE = r"<(elf-[a-z]{1,20})>[^\n]{0,20000}?</\1>"
_TERMINAL_CODE = r"\x1b\[[0-9;?]{0,30}[A-Za-z]|[\x00-\x08\x0e-\x1f]"
_HEREDOC = r"""(?<!<)<<(?!<)-?\s*["'\\]?([A-Za-z_]\w{0,40})"""
_DIFF_LINE = r"(?:[-+ \\]|@@|diff |index |$)"


def without_own_blocks(text: str) -> str:
    if "<elf-" not in text:
        return text
    if "</elf-" in text and text.count("<elf-") < 100:
        text = re.sub(_OWN_BLOCK_ON_ONE_LINE, "", text)
    return re.sub(_OWN_BLOCK, "", text, flags=re.MULTILINE)


def observation_of(event: Event, type_: str, host: str, **fields: Any) -> Observation:
    return Observation(
        session=event.session,
        at=time.time(),
        type=type_,
        host=host,
        agent=event.agent,
        parent=event.parent,
        **fields,
    )


def message_excerpt(text: str) -> str:
    """Return a message's redacted start and how much followed, or "" if it is all private."""
    text = without_own_blocks(text).strip()
    if is_wholly_private(text):
        return ""
    redacted = redacted_excerpt(text, _COMMAND_CHARS)
    if len(redacted) <= MESSAGE_CHARS:
        return redacted
    more = len(redacted if len(text) <= _COMMAND_CHARS else text) - MESSAGE_CHARS
    return f"{redacted[:MESSAGE_CHARS]}…<{more} more>"


def call_fields(call: ToolCall, root: Path) -> dict[str, Any]:
    """Return the fields of an observation that say what was called."""
    paths = (project_path(root, path, call.cwd) for path in call.paths[:_MAX_PATHS])
    return {
        "tool": call.tool,
        "call": call.call,
        "text": command_excerpt(call.command) if call.tool == "bash" else "",
        "cwd": redacted_excerpt(project_path(root, call.cwd), 500) if call.cwd else ".",
        "paths": tuple(redacted_excerpt(path, 500) for path in paths),
    }


def command_excerpt(command: str) -> str:
    bare = _without_heredocs(without_own_blocks(command))
    if not bare.isprintable():
        bare = re.sub(_TERMINAL_CODE, "", bare)
    return redacted_excerpt(bare, _COMMAND_CHARS).strip()


def error_excerpt(call: ToolCall, command: str) -> str:
    """Return a failed call's redacted error. For any tool but the shell, only its first line."""
    from elf.learning.fixes.steps import programs_in, shows_files  # off a guard's path
    from elf.learning.fixes.symptoms import headline

    if call.tool != "bash":
        said = redacted_excerpt(without_own_blocks(call.error).strip(), 300)
        return said.partition("\n")[0]
    both = call.output if call.error in call.output else f"{call.output}\n{call.error}"
    said = without_own_blocks(both).strip()
    if "\x1b" in said:  # a colour code may stand between a secret and its label
        said = re.sub(_TERMINAL_CODE, "", said)
    said = without_echoes(said, of=call.command[:_COMMAND_CHARS])
    lines = redacted_excerpt(said, _SEARCHED, _SEARCHED).splitlines()
    whole = command if len(call.command) <= _COMMAND_CHARS else call.command
    if shows_files(whole):
        lines = _error_lines(lines, programs_in(whole))
    elif "\n@@ " in said:
        lines = [line for line in lines if not re.match(_DIFF_LINE, line)]
    said = re.sub(_TERMINAL_CODE, "", "\n".join(lines)).strip()
    if len(said) <= _ERROR_HEAD + _ERROR_TAIL:
        return said
    start, end, line = said[:_ERROR_HEAD], said[-_ERROR_TAIL:], headline(said)
    end = end.partition("\n")[2] or end
    middle = "" if line in start or line in end else f"{line}\n{LEFT_OUT}\n"
    return f"{start}{LEFT_OUT}\n{middle}{end}"


def _error_lines(lines: list[str], programs: set[str]) -> list[str]:
    """Keep only the lines that start with the name of the shell, a program or an error."""
    names = {"sh", "bash", "zsh", "fatal", "error", *programs}
    signed = ((line, re.match(r"(?:\S*/)?([\w.-]+)(?:: | error | ERR! )", line)) for line in lines)
    return [line for line, by in signed if by and (by[1] in names or by[1].endswith("Error"))]


def _without_heredocs(command: str) -> str:
    """Remove the bodies of here-documents, which are mostly files being written."""
    if "<<" not in command:
        return command
    kept, closing = [], ""
    for line in command.split("\n"):
        if closing and line.strip() != closing:
            continue
        kept.append(line)
        opening = None if closing else re.search(_HEREDOC, line)
        closing = opening[1] if opening else ""
        if opening and "\n" in command:
            kept.append(LEFT_OUT)
    return "\n".join(kept)
