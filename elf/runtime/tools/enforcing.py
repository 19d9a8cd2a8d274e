"""The `enforce` mode: hand the agent the prose rules that no guard covers, to draft guards for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from elf.exchange.markdown.blocks import blocks, numbered, span
from elf.exchange.markdown.visible import visible_lines
from elf.exchange.report import FileReport
from elf.git.worktree import project_files
from elf.hosts.base import read_as_host
from elf.hosts.contents import Contents
from elf.model.entries import BUILTIN, PROJECT, Body, Entry, Guard, Heuristic, Rewrite, Rule
from elf.model.errors import UsageError
from elf.privacy.redaction import redact
from elf.review.accept import Review
from elf.review.frequency import firing_rates
from elf.runtime.context import shortened
from elf.runtime.rendering import Renderer
from elf.runtime.snapshot import Snapshot
from elf.runtime.tools.arguments import ToolArguments
from elf.store.journal import Journal
from elf.workspace.paths import as_text, is_inside
from elf.workspace.project import Workspace

_GUIDES = ("AGENTS.md", "CLAUDE.md")
_PAGE_CHARS, _RULE_CHARS = 16_000, 1500
_LISTED_GUARDS, _GUARD_CHARS = 100, 120


class ProseRule(NamedTuple):
    source: str  # an entry's id, or a file and line with the heading above
    text: str


def enforce(
    args: ToolArguments, workspace: Workspace, journal: Journal, now: Snapshot, renderer: Renderer
) -> str:
    """Return one page of the rules that are only prose, with a guide to writing guards."""
    review, book = Review(workspace, journal), now.rulebook
    entries: list[Entry[Guard | Rewrite]] = [*book.guards, *book.rewrites]
    in_force = {e.id: e.body.text for e in entries if e.origin != BUILTIN and e.body.text}
    drafted = [d.body for d in (*review.drafts(), *review.rejected()) if isinstance(d.body, Guard)]
    covered = [_words(text) for text in (*in_force.values(), *(body.text for body in drafted))]
    found = {rule.text: rule for rule in _prose_rules(workspace, now)}
    pages = _pages(rule for rule in found.values() if not _is_covered(rule.text, covered))
    asked = re.fullmatch(r"(?i)(?:page )?(\d{1,4})", str(args.get("query", "")).strip())
    page = min(max(int(asked[1]), 1), len(pages)) if asked else 1
    guards = [{"id": id, "text": shortened(text, _GUARD_CHARS)} for id, text in in_force.items()]
    return renderer.render(
        "enforce",
        rules=[rule._asdict() for rule in pages[page - 1]],
        guards=guards[:_LISTED_GUARDS],
        page=page,
        pages=len(pages),
    )


def tried_on_history(entry: Entry[Body], workspace: Workspace, journal: Journal) -> list[str]:
    """Return how often a drafted guard would have fired. Raise UsageError if it has no tests."""
    if not isinstance(guard := entry.body, Guard):
        return []
    if not (guard.examples and guard.examples.match and guard.examples.skip):
        raise UsageError(
            "Nothing was drafted. A guard needs at least one `match` and one `skip` example: "
            "`examples: {match: [...], skip: [...]}`. Mode enforce shows how to write them."
        )
    return firing_rates(Entry(name=entry.name, body=guard), workspace, journal)


def _prose_rules(workspace: Workspace, now: Snapshot) -> Iterator[ProseRule]:
    """Yield the guides' paragraphs, and the project's entries that are not copies of them."""
    names = [name for name in project_files(workspace) if name.rpartition("/")[2] in _GUIDES]
    guides = {
        name: read_as_host(workspace.root / name)
        for name in sorted(names, key=lambda name: name.count("/"))
        if is_inside(workspace.root / name, workspace.top)
    }
    copied = Contents("\n\n".join(guides.values()))
    entries: list[Entry[Rule | Heuristic]] = [*now.rulebook.rules, *now.rulebook.heuristics]
    for entry in entries:
        if entry.origin == PROJECT and not copied.contains(entry.body.text):
            yield ProseRule(entry.id, entry.body.text.strip())
    for name, text in guides.items():
        yield from _paragraphs(as_text(name), text)


def _paragraphs(name: str, text: str) -> Iterator[ProseRule]:
    """Yield each paragraph, list item, table and code block, without private text or comments."""
    lines = visible_lines(numbered(text.splitlines()), FileReport(name, ""))
    heading = ""
    for block in blocks(line.text for line in lines).children:
        for node in block.children if block.type.endswith("_list") else [block]:
            own = [lines[index] for index in span(node) if index < len(lines)]
            words = redact("\n".join(line.text for line in own)).strip()
            if node.type == "heading":
                heading = f" ({words.splitlines()[0].strip('# ')})" if words else ""
            elif _words(words):
                said = re.sub(r"^([-*+]|\d+[.)])\s+", "", words)
                yield ProseRule(f"{name}:{own[0].number}{heading}", said)


def _is_covered(text: str, covered: Sequence[str]) -> bool:
    """Return whether each sentence of a rule is in the text of some guard."""
    sentences = filter(None, map(_words, re.split(r"(?<=[.!?])\s+", text)))
    return all(any(f" {each} " in f" {guard} " for guard in covered) for each in sentences)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _pages(rules: Iterable[ProseRule]) -> list[list[ProseRule]]:
    pages: list[list[ProseRule]] = [[]]
    room = _PAGE_CHARS
    for rule in rules:
        shown = rule._replace(text=shortened(rule.text, _RULE_CHARS))
        if (size := len(shown.source) + len(shown.text)) > room:
            pages.append([])
            room = _PAGE_CHARS
        pages[-1].append(shown)
        room -= size
    return pages
