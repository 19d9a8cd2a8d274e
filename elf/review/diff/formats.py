"""Format a report as a pull-request comment or as a commit message."""

import re
import textwrap
from collections import Counter

from elf.model.entries import Kind
from elf.review.diff.outline import Quoted, notes, outline, parts
from elf.review.diff.report import DiffReport, EntryChange

NO_CHANGE = "No change in behaviour."
_COMMENT_LIMIT = 60_000  # GitHub refuses more than 65,536 characters
_VERBS = {"added": "add", "changed": "change", "removed": "remove"}


def markdown(report: DiffReport) -> str:
    """Format a comment. Users' text is in code spans, where links, mentions and HTML are inert."""
    lines = ["## ELF: what the agent will do differently", ""]
    for scope, part in parts(report):
        lines += [f"{scope}:", ""]
        sections = outline(part)
        for section in sections:
            lines += [f"### {section.heading}", ""]
            lines += ["- " + "".join(map(_marked_up, line)) for line in section.lines] + [""]
        if not sections:
            lines += [NO_CHANGE, ""]
    lines += [f"{_marked_up(Quoted(note))}\n" for note in notes(report)]
    text = "\n".join(lines).rstrip()
    if len(text) > _COMMENT_LIMIT:
        return text[:_COMMENT_LIMIT].rpartition("\n")[0] + "\n\nCut short: run `elf diff`."
    return text


def commit_message(report: DiffReport) -> str:
    paragraphs = [subject(report)]
    for section in outline(report):
        lines = (_bullet("".join(line)) for line in section.lines)
        paragraphs.append("\n".join([f"{section.heading}:", *lines]))
    reasons = [
        _bullet(f"{change.id}: {' '.join(change.after['why'].split())}")
        for change in report.entries[:10]
        if change.after and change.after.get("why")
    ]
    if reasons:
        paragraphs.append("\n".join(["Why:", *reasons]))
    return "\n\n".join(paragraphs) + "\n"


def subject(report: DiffReport) -> str:
    """Return a commit subject, such as "Add rules/money and remove guards/old"."""
    settings = ["change ELF's settings"] if report.settings else []
    named = [f"{_VERBS[change.change]} {change.id}" for change in report.entries]
    for phrases in (named + settings, _counted(report.entries) + settings):
        text = " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
        if 0 < len(text) <= 72 and text.isprintable():
            return text[0].upper() + text[1:]
    return f"Update {len(report.entries)} ELF entries" if report.entries else "Update ELF's files"


def _counted(changes: list[EntryChange]) -> list[str]:
    def noun(kind: Kind, count: int) -> str:
        return f"a {kind}" if count == 1 else f"{count} {kind.folder}"

    counts = Counter((change.change, change.kind) for change in changes)
    return [f"{_VERBS[verb]} {noun(kind, count)}" for (verb, kind), count in sorted(counts.items())]


def _bullet(text: str) -> str:
    lines = textwrap.wrap(text, 70, break_long_words=False, break_on_hyphens=False)
    return "- " + "\n  ".join(lines)


def _marked_up(part: str) -> str:
    if not isinstance(part, Quoted):
        return part
    fence = "`" * (max(map(len, re.findall("`+", part)), default=0) + 1)
    padding = " " if not part or "`" in part else ""
    return f"{fence}{padding}{part}{padding}{fence}"
