"""Turn a decision about a tool call into the `before_tool` reply and its explanation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from elf.hosts.base import Host
from elf.model.decisions import Decision, Finding, Rewritten
from elf.model.items import Item
from elf.runtime.context import shortened
from elf.runtime.outcome import Reply
from elf.runtime.rendering import Renderer

_MAX_FINDINGS, _MAX_LINES = 4, 5
_SUBJECT_CHARS, _TEXT_CHARS, _COMMAND_CHARS = 200, 600, 4000


def verdict(decision: Decision, host: Host) -> Reply:
    """Return the bare reply. It cannot fail, so a block stands even if explaining it does."""
    rewritten = decision.rewritten
    ids = [finding.entry.id for finding in decision.findings]
    ids += [entry.id for entry in rewritten.entries] if rewritten else []
    reply: Reply = {"decision": host.decisions[decision.action] if decision.action else "allow"}
    if ids:
        reply["items"] = [{"id": id} for id in dict.fromkeys(ids)]
    if reply["decision"] != "allow":
        reply["reason"] = f"ELF blocked this call: {', '.join(dict.fromkeys(ids))}."
    elif rewritten:
        reply["command" if rewritten.mode == "apply" else "suggestion"] = rewritten.command
    return reply


def explained(
    reply: Reply, decision: Decision, renderer: Renderer, given: Sequence[Item] = ()
) -> tuple[Reply, list[Item]]:
    """Return the reply with its full reason, and the notes for the result of an allowed call."""
    if reply["decision"] != "allow":
        return {**reply, "reason": _block_reason(renderer, decision)}, list(given)
    if notes := [*given, *_call_notes(renderer, decision)]:
        return {**reply, "reason": "\n".join(note.text for note in notes)}, notes
    return reply, []


def _block_reason(renderer: Renderer, decision: Decision) -> str:
    rewritten = None if decision.blocks else decision.rewritten
    blocks = [_with_lines(finding) for finding in decision.blocks[:_MAX_FINDINGS]]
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
    for finding in decision.warnings[:_MAX_FINDINGS]:
        text = renderer.render("note", warning=_finding_values(finding), rewrite=None)
        guard = finding.entry
        notes.append(
            Item(id=guard.id, kind="guard", origin=guard.origin, text=text, why=guard.body.why)
        )
    return notes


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
