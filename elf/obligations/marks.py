"""Recognise a content guard's lines again by their hashes, since their text is never stored."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from elf.model.decisions import Finding, Line
from elf.store.cache import digest

# The lines that were there already, by `place`.
Earlier = Mapping[str, Sequence[str]]


def place(finding: Finding) -> str:
    """Identify a finding's guard and file."""
    return digest(finding.entry.id, finding.path)


def line_marks(finding: Finding) -> list[str]:
    """Identify each line, in whichever file it is."""
    return [_mark(finding, line) for line in finding.lines]


def allowance_marks(finding: Finding) -> list[str]:
    """Identify each line in its file. What a milder action let through is not allowed for good."""
    return [_allowance(finding, line) for line in finding.lines]


def without_earlier(findings: Iterable[Finding], earlier: Earlier) -> list[Finding]:
    """Drop the lines that were there already, and a finding that has no more lines than then."""
    unused = Counter(mark for marks in earlier.values() for mark in marks)
    kept = []
    for finding in findings:
        lines = tuple(line for line in finding.lines if not _use(unused, _mark(finding, line)))
        has_grown = len(finding.lines) > len(earlier.get(place(finding), ()))
        if not finding.lines or (lines and has_grown):
            kept.append(replace(finding, lines=lines))
    return kept


def without_allowed(findings: Iterable[Finding], allowed: Iterable[str]) -> list[Finding]:
    """Drop the lines that have been let through, and a finding that has no others."""
    unused, kept = Counter(allowed), []
    for finding in findings:
        lines = tuple(line for line in finding.lines if not _use(unused, _allowance(finding, line)))
        if lines or not finding.lines:
            kept.append(replace(finding, lines=lines))
    return kept


def _use(unused: Counter[str], mark: str) -> bool:
    unused[mark] -= 1
    return unused[mark] >= 0


def _mark(finding: Finding, line: Line) -> str:
    return digest(finding.entry.id, line.is_removed, "".join(line.text.split()))


def _allowance(finding: Finding, line: Line) -> str:
    return digest(place(finding), finding.action.value, _mark(finding, line))
