"""Answer each Claude Code hook event from the engine's replies."""

from elf.hosts.base import Hook, Json
from elf.hosts.claude.payloads import call_fields, failure_fields, success_fields

# By the protocol's decision. Claude Code's "allow" would skip the person's permission prompts.
PERMISSIONS = {"allow": None, "block": "deny"}


def _start(hook: Hook) -> Json:
    if hook.payload.get("source") in ("compact", "clear"):
        hook.ask("compacted")
    return _context(hook, "system")


def _prompt(hook: Hook) -> Json:
    return _context(hook, "prompt", text=hook.payload.get("prompt") or "")


def _before_tool(hook: Hook) -> Json:
    call = call_fields(hook.payload)
    reply = hook.ask("before_tool", **call)
    if permission := PERMISSIONS[reply.get("decision", "allow")]:
        return _permission(hook, permission, reply["reason"])
    if command := reply.get("command"):
        reason = f"ELF rewrote `{call['command']}` to `{command}`."
        given = hook.payload["tool_input"]
        return _permission(hook, "ask", reason, updatedInput={**given, "command": command})
    return {}


def _before_compaction(hook: Hook) -> Json:
    """Reset the session now: a subagent gets no SessionStart later. This event takes no context."""
    hook.ask("compacting")
    hook.ask("compacted")
    return {}


def _context(hook: Hook, event: str, **fields: object) -> Json:
    context = hook.ask(event, **fields).get("context")
    return _output(hook, additionalContext=context) if context else {}


def _permission(hook: Hook, decision: str, reason: str, **fields: object) -> Json:
    reason = hook.host.truncate(reason)
    return _output(hook, permissionDecision=decision, permissionDecisionReason=reason, **fields)


def _output(hook: Hook, **fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": hook.payload["hook_event_name"], **fields}}


HANDLERS = {
    "SessionStart": _start,
    "SubagentStart": _start,
    "UserPromptSubmit": _prompt,
    "PreToolUse": _before_tool,
    "PostToolUse": lambda hook: _context(hook, "after_tool", **success_fields(hook.payload)),
    "PostToolUseFailure": lambda hook: _context(hook, "after_tool", **failure_fields(hook.payload)),
    "PreCompact": _before_compaction,
}
