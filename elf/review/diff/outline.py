"""Turn a report into headings and lines, for the terminal, Markdown and commit messages."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

from elf.model.actions import Action
from elf.model.entries import Kind
from elf.review.diff.report import (
    ChangedCall,
    ChangedCalls,
    DiffReport,
    EntryChange,
    Verdict,
    Weakening,
)

_MAX_LINES = 30  # of a section, or of a list in it; `--json` has all
_MAX_CHARS = 400


class _Wording(NamedTuple):
    noun: str
    participle: str


_WORDING = {
    Action.WARN: _Wording("a warning", "warned about"),
    Action.REMIND: _Wording("a reminder", "stopped once"),
    Action.ASK: _Wording("a question", "asked about"),
}


class Quoted(str):
    """Someone's own text, which a format must never interpret."""


Line = tuple[str, ...]


@dataclass(frozen=True)
class OutlineSection:
    heading: str
    lines: list[Line]
    is_alarming: bool = False


def outline(report: DiffReport) -> list[OutlineSection]:
    """Return the sections that have lines. Weakened guards come first and are never truncated."""
    settings = [(_quoted(s.name), ": ", *_arrow(s.before, s.after)) for s in report.settings]
    sections = [
        OutlineSection("Weakened guards", list(_weakened(report.weakened)), is_alarming=True),
        *_outcomes(report.outcomes, ""),
        _section("Entries", [_entry(change) for change in report.entries]),
        _section("Settings", settings),
        _section("Other files", [(_quoted(name),) for name in report.files]),
        _section("New problems", [(_quoted(str(problem)),) for problem in report.problems]),
        _section("Made stale", [(_quoted(s.id), " ", _quoted(s.note)) for s in report.stale]),
        _section("Always-on prompt", list(_prompt(report))),
    ]
    if report.replay:
        replayed = [each for each in _outcomes(report.replay.outcomes, "Replay: ") if each.lines]
        count = f"{report.replay.commands:,} of your recorded commands were tried"
        count += "" if replayed else "; none fares differently"
        sections += [OutlineSection("Replay", [(count,)]), *replayed]
    return [section for section in sections if section.lines]


def parts(report: DiffReport) -> list[tuple[str, DiffReport]]:
    """Return the commits' report and the work tree's, each with a title for what it compares."""
    base, head = (commit[:10] if commit else "" for commit in (report.base, report.head))
    found = [(f"From {base} to {head}" if head else "No commits yet", report)]
    if report.uncommitted is None:
        return found
    edits = [("Not committed yet", report.uncommitted)]
    if report.base == report.head:
        return edits
    # Weakened guards come first.
    return edits + found if report.uncommitted.weakened and not report.weakened else found + edits


def notes(report: DiffReport) -> list[str]:
    return list(dict.fromkeys(note for _, part in parts(report) for note in part.notes))


def _section(heading: str, lines: list[Line]) -> OutlineSection:
    more = [(f"and {len(lines) - _MAX_LINES:,} more",)] if len(lines) > _MAX_LINES else []
    return OutlineSection(heading, lines[:_MAX_LINES] + more)


def _weakened(weakened: list[Weakening]) -> Iterator[Line]:
    by_reason = defaultdict(list)
    for each in weakened:
        by_reason[each.reason].append(each)
    for reason, group in by_reason.items():
        if len(group) > _MAX_LINES // 3:
            yield f"{len(group)} guards, {reason}: ", *_listed([g.id for g in group])
            continue
        for each in group:
            through = ("; lets through ", *_listed(each.examples[:3])) if each.examples else ()
            yield _quoted(each.id), f": {reason}", *through


def _outcomes(outcomes: ChangedCalls, prefix: str) -> list[OutlineSection]:
    return [
        _section(f"{prefix}Newly blocked", [_by(o, o.after, "by") for o in outcomes.newly_blocked]),
        _section(f"{prefix}Newly allowed", [_allowed(each) for each in outcomes.newly_allowed]),
        _section(f"{prefix}Rewritten differently", [_rewritten(o) for o in outcomes.rewritten]),
        _section(f"{prefix}Warnings", [_warned(each) for each in outcomes.warned]),
    ]


def _subject(outcome: ChangedCall) -> Line:
    times = outcome.times or 0
    return _quoted(outcome.subject), f" ({times:,} times)" if times > 1 else ""


def _by(outcome: ChangedCall, verdict: Verdict, words: str) -> Line:
    return *_subject(outcome), f": {words} ", *_listed(verdict.guards or verdict.rewrites)


def _allowed(outcome: ChangedCall) -> Line:
    now = outcome.after.decision
    milder = "" if now == "allow" else f", now only {_WORDING[now].noun}"
    return *_by(outcome, outcome.before, "was blocked by"), milder


def _warned(outcome: ChangedCall) -> Line:
    was, now = outcome.before.decision, outcome.after.decision
    if now != "allow":
        return _by(outcome, outcome.after, f"now {_WORDING[now].participle} by")
    return _by(outcome, outcome.before, f"no longer {_WORDING[Action(was)].participle} by")


def _rewritten(outcome: ChangedCall) -> Line:
    def result(verdict: Verdict) -> Line:
        becomes = verdict.becomes
        return (_quoted(becomes), f" ({verdict.mode})") if becomes else ("left alone",)

    return *_subject(outcome), ": now ", *result(outcome.after), ", was ", *result(outcome.before)


def _entry(change: EntryChange) -> Line:
    line = [f"{change.change} ", _quoted(change.id)]
    before, after = change.before or {}, change.after or {}
    if before and after:
        for key in before | after:
            if before.get(key) != after.get(key):
                line += [f"; {key}: " if line[2:] else f": {key}: "]
                line += _arrow(before.get(key), after.get(key))
    elif change.kind is Kind.REWRITE:
        keys = before or after
        line += [": ", *_listed(keys["from"]), " -> ", _quoted(keys["to"])]
    else:
        line += [": ", _quoted((before or after)["text"])]
    return tuple(line)


def _prompt(report: DiffReport) -> Iterator[Line]:
    size = report.prompt
    if size.before != size.after:
        over = f", over the limit of {size.limit:,}" if size.after > size.limit else ""
        change = f"({size.after - size.before:+,})"
        yield (f"{size.before:,} -> {size.after:,} characters {change}{over}",)


def _arrow(before: Any, after: Any) -> Line:
    old, new = _value(before), _value(after)
    # Two long texts may differ only past the point where they would be cut.
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))
    start = len(list(shared)) - _MAX_CHARS // 4
    if start > 0 and max(len(old), len(new)) > _MAX_CHARS:
        old, new = f"...{old[start:]}", f"...{new[start:]}"
    return _quoted(old), " -> ", _quoted(new)


def _value(value: Any) -> str:
    if value is None:
        return "(unset)"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _listed(items: Sequence[str]) -> Line:
    return tuple(part for item in items for part in (", ", _quoted(item)))[1:]


def _quoted(text: str) -> Quoted:
    """Flatten and truncate `text`, and escape characters that could hide or reorder it."""
    flat = " ".join(text.split())
    cut = f"{flat[:_MAX_CHARS]}..." if len(flat) > _MAX_CHARS else flat
    return Quoted("".join(each if each.isprintable() else ascii(each)[1:-1] for each in cut))
