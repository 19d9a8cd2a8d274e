"""Turn a decision about a tool call into the `before_tool` reply and its explanation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, assert_never

from elf.model.actions import Action
from elf.model.decisions import Decision, Finding, Rewritten
from elf.model.items import Item
from elf.privacy.redaction import redact
from elf.runtime.context import shortened
from elf.runtime.outcome import Reply
from elf.runtime.rendering import Renderer
from elf.runtime.snapshot import Client

MAX_FINDINGS = 4  # in one reason
_MAX_UNMET, _MAX_LINES = 12, 5
_SUBJECT_CHARS, _TEXT_CHARS, _COMMAND_CHARS = 200, 600, 4000


def answer_to(action: Action | None, client: Client) -> str:
    """Return the protocol's decision. A client that cannot ask gets a block, and never an allow."""
    match action:
        case None | Action.WARN:
            return "allow"
        case Action.ASK:
            return "ask" if "ask" in client.capabilities else "block"
        case Action.REMIND | Action.BLOCK:
            return "block"
    assert_never(action)


def verdict(decision: Decision, client: Client) -> Reply:
    """Return the bare reply. It cannot fail, so a block stands even if explaining it does."""
    rewritten = decision.rewritten
    ids = [finding.entry.id for finding in decision.findings]
    ids += [entry.id for entry in rewritten.entries] if rewritten else []
    reply: Reply = {"decision": answer_to(decision.action, client)}
    if ids:
        reply["items"] = [{"id": id} for id in dict.fromkeys(ids)]
    if reply["decision"] != "allow":
        verb = "asks about" if reply["decision"] == "ask" else "blocked"
        reply["reason"] = f"ELF {verb} this call: {', '.join(dict.fromkeys(ids))}."
    if reply["decision"] != "block" and rewritten:
        reply["command" if rewritten.mode == "apply" else "suggestion"] = rewritten.command
    return reply


def explained(
    reply: Reply, decision: Decision, renderer: Renderer, given: Sequence[Item] = ()
) -> tuple[Reply, list[Item]]:
    """Return the reply with its full reason, and the notes for the result of an allowed call."""
    if reply["decision"] == "block":
        return {**reply, "reason": _block_reason(renderer, decision)}, list(given)
    notes = [*given, *_call_notes(renderer, decision)]
    if reply["decision"] == "ask":
        question = renderer.render("question", blocks=_quoted(decision.blocks[:MAX_FINDINGS]))
        return {**reply, "reason": question}, notes
    if notes:
        return {**reply, "reason": "\n".join(note.text for note in notes)}, notes
    return reply, []


def finish_reason(renderer: Renderer, findings: Sequence[Finding]) -> str:
    """Return the one message that sends the agent back, with every guard before any repeats."""
    firsts = {finding.entry.id: finding for finding in reversed(findings)}.values()
    shown = sorted(findings, key=lambda each: each not in firsts)[: max(_MAX_UNMET, len(firsts))]
    return renderer.render("finish", unmet=_quoted(shown), more=len(findings) - len(shown))


def unmet_notes(renderer: Renderer, findings: Sequence[Finding]) -> list[Item]:
    """Return a note for the next prompt on each finding, with a `reason` for the person.

    These are stored, so they give the numbers of lines and not their text.
    """
    notes = []
    for finding in findings[:_MAX_UNMET]:
        values, guard = _finding_values(finding), finding.entry
        numbers = [str(line.number) for line in finding.lines[:_MAX_LINES] if not line.is_removed]
        where = f"See line {', '.join(numbers)} of {finding.path}." if numbers else ""
        detail = " ".join(filter(None, [values["detail"], where])) or f"See {finding.path}."
        warning = {**values, "detail": f"Your last turn left this unmet. {detail}"}
        notes.append(
            Item(
                id=guard.id,
                kind="guard",
                origin=guard.origin,
                text=redact(renderer.render("note", warning=warning, rewrite=None)),
                reason=redact(f"{guard.id}: {values['text']} {detail}"),
                repeats=True,
            )
        )
    return notes


def _block_reason(renderer: Renderer, decision: Decision) -> str:
    rewritten = None if decision.blocks else decision.rewritten
    blocks = _quoted(decision.blocks[:MAX_FINDINGS])
    if decision.action is Action.REMIND:
        return renderer.render("reminder", blocks=blocks)
    return renderer.render(
        "blocked", blocks=blocks, rewrite=rewritten and _rewrite_values(rewritten)
    )


def _call_notes(renderer: Renderer, decision: Decision) -> list[Item]:
    notes = []
    if rewritten := decision.rewritten:
        # Keep both commands in sight, where a long one would push the second out of the note.
        brief = replace(
            rewritten,
            original=shortened(rewritten.original, 2 * _SUBJECT_CHARS),
            command=shortened(rewritten.command, 2 * _SUBJECT_CHARS),
        )
        text = renderer.render("note", warning=None, rewrite=_rewrite_values(brief))
        entry = rewritten.entries[0]
        note = Item(id=entry.id, kind="rewrite", origin=entry.origin, text=text)
        # The agent must hear each time that something other than its command ran.
        notes.append(replace(note, repeats=rewritten.mode == "apply"))
    # A reminder is among the findings only if the person is asked, and the agent is not stopped.
    for finding in [f for f in decision.findings if f.action is not Action.ASK][:MAX_FINDINGS]:
        text = renderer.render("note", warning=_finding_values(finding), rewrite=None)
        guard = finding.entry
        notes.append(
            Item(id=guard.id, kind="guard", origin=guard.origin, text=text, why=guard.body.why)
        )
    return notes


def _quoted(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    return list(map(_with_lines, findings))


def _with_lines(finding: Finding) -> dict[str, Any]:
    """Return a finding's values with its lines quoted. A note is stored, so it has none."""
    values = _finding_values(finding)
    lines = [shortened(str(line), _SUBJECT_CHARS) for line in finding.lines[:_MAX_LINES]]
    more = [f"And {count} more."] if (count := len(finding.lines) - len(lines)) else []
    return {**values, "detail": "\n".join(filter(None, [values["detail"], *lines, *more]))}


def _finding_values(finding: Finding) -> dict[str, Any]:
    guard = finding.entry.body
    return {
        "id": finding.entry.id,
        "origin": finding.entry.origin,
        "text": shortened(guard.text.strip(), _TEXT_CHARS),
        "why": shortened(guard.why.strip(), _TEXT_CHARS),
        "instead": shortened(guard.instead.strip(), _TEXT_CHARS),
        "subject": shortened(finding.subject, _SUBJECT_CHARS),
        "detail": shortened(finding.detail, _TEXT_CHARS),
        "action": finding.action.value,
        "held": finding.entry.via == "head",
    }


def _rewrite_values(rewritten: Rewritten) -> dict[str, Any]:
    said = (entry.body.text.strip() or entry.body.why.strip() for entry in rewritten.entries)
    return {
        "ids": list(dict.fromkeys(entry.id for entry in rewritten.entries)),
        "mode": rewritten.mode,
        "original": shortened(rewritten.original, _COMMAND_CHARS),
        "command": shortened(rewritten.command, _COMMAND_CHARS),
        "text": shortened(" ".join(dict.fromkeys(filter(None, said))), _SUBJECT_CHARS),
    }
