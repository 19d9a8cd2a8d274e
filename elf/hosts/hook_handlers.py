"""Answer the hook events that all hook hosts have. Each host maps its own event names to these."""

from elf.hosts.base import Json
from elf.hosts.hook_host import FINISH_TAG, Hook, event_answer
from elf.hosts.transcript import Transcript, as_json_text
from elf.model.events import EDITING_TOOLS


def start(hook: Hook) -> Json:
    """Give the golden rules, unless the conversation that is taken up again already has them."""
    source = hook.payload.get("source")
    if source in ("compact", "clear"):
        hook.ask("compacted")
    rules = hook.ask("system").get("context", "")
    if rules and source in ("resume", "fork"):
        transcript = Transcript(hook.payload)
        is_recorded = transcript.last(as_json_text(hook.host.as_delivered(rules))) >= 0
        if is_recorded or (source == "resume" and not transcript.exists()):
            return {}
    return context_answer(hook, rules)


def prompt(hook: Hook) -> Json:
    return context_answer(hook, prompt_context(hook))


def before_tool(hook: Hook, **fields: object) -> Json:
    """Stop or rewrite the call. Otherwise say nothing, and leave it to the host's permissions."""
    host, payload = hook.host, hook.payload
    reply = hook.ask("before_tool", **host.call_fields(payload), **fields)
    rewrite = host.rewrite_answer(payload, reply["command"]) if reply.get("command") else {}
    if (decision := reply.get("decision", "allow")) == "allow":
        return rewrite
    stop = host.stop_answer(payload, decision, host.truncate(reply["reason"]))
    # After the person's yes, it is the rewritten command that runs.
    return stop | {key: specific | stop.get(key, {}) for key, specific in rewrite.items()}


def after_tool(hook: Hook) -> Json:
    return context_answer(hook, result_context(hook))


def before_compaction(hook: Hook) -> Json:
    """Reset the session now: a subagent gets no SessionStart later. This event takes no context."""
    hook.ask("compacting")
    hook.ask("compacted")
    return {}


def finish(hook: Hook) -> Json:
    """Send the agent back if a guard is unmet. Otherwise the turn is over."""
    reply = hook.ask("finish")
    if reply.get("decision") != "block":
        return end_turn(hook)
    reason = reply["reason"]
    if FINISH_TAG not in reason:  # the tag is how ELF knows this text when it returns as a prompt
        reason = f"{FINISH_TAG}\n{reason}\n</elf-finish>"
    return {"decision": "block", "reason": hook.host.truncate(reason)}


def end_turn(hook: Hook) -> Json:
    hook.ask("idle")
    return {}


def prompt_context(hook: Hook) -> str:
    return str(hook.ask("prompt", **hook.host.prompt_fields(hook.payload)).get("context", ""))


def result_context(hook: Hook) -> str:
    call = hook.host.call_fields(hook.payload)
    result = hook.host.result_fields(hook.payload, call["tool"])
    if call["tool"] in EDITING_TOOLS:  # these answer with the file's contents
        result.pop("output", None)
    return str(hook.ask("after_tool", **call | result).get("context", ""))


def context_answer(hook: Hook, *blocks: str) -> Json:
    context = "\n".join(filter(None, blocks))
    return event_answer(hook.payload, additionalContext=context) if context else {}
