"""Read a finished call's status. Every result comes here, so it imports no shell parser."""

import re

from elf.model.events import ToolCall


def succeeded(call: ToolCall) -> bool | None:
    """Return whether the host reported success, or None if it did not say. Output is ignored."""
    if call.outcome:
        return False
    if call.exit is not None:
        return call.exit == 0
    if call.error:
        return False
    return None if call.tool == "bash" else True


def may_hide_a_failure(call: ToolCall) -> bool:
    """Return whether the line has a pipe, a list or a background job, whose status is lost."""
    command = call.command if call.tool == "bash" else ""
    is_joined = any(mark in command for mark in "|;\n")
    return is_joined or ("&" in command and bool(re.search(r"[^&>]&(?![&>])", command)))
