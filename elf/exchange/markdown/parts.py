"""Cut a long section into parts that fit one item. Each repeats the headings and its lead-in."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from elf.exchange.markdown.blocks import EXAMPLE_LABEL, blocks, span

_SHORTEST_LIMIT = 120  # less could not hold a heading and a rule
_CONTAINERS = ("bullet_list", "ordered_list", "list_item", "blockquote")
# Where to cut text that has no more structure, best first.
_BREAKS = tuple(map(re.compile, (r"(?<=\n\n)", r"(?<=\n)", r"(?<=[.!?] )|(?<=。)", r"(?<= )", "")))

Lead = tuple[str, ...]


class _Atom(NamedTuple):
    """Text that is never cut."""

    lead: Lead  # goes before it when it opens a part
    text: str
    close: str = ""  # goes after it when it ends one


class _Block(NamedTuple):
    node: SyntaxTreeNode
    lines: range  # with the blank lines after it


def split(text: str, limit: int) -> list[str]:
    limit = max(limit, _SHORTEST_LIMIT)
    if len(text) <= limit:
        return [text]
    lines = text.split("\n")
    atoms = _Cutter(lines, limit).atoms(_children(blocks(lines), range(len(lines))), ())
    parts: list[str] = []
    part: list[str] = []
    size, close = 0, ""
    for atom in atoms:
        if size + len(atom.text.rstrip()) + len(atom.close) > limit:
            while part and part[-1] in atom.lead:  # a lead-in never ends a part
                part.pop()
                close = ""
            parts.append("".join(part).rstrip() + close)
            part = list(atom.lead)
            size = sum(map(len, part))
        part.append(atom.text)
        size, close = size + len(atom.text), atom.close
    return [part.strip("\n") for part in (*parts, "".join(part).rstrip()) if part.strip()]


def _children(parent: SyntaxTreeNode, lines: range) -> list[_Block]:
    starts = [lines.start, *(span(node).start for node in parent.children[1:]), lines.stop]
    edges = zip(parent.children, pairwise(starts), strict=False)
    return [_Block(node, range(*edge)) for node, edge in edges]


class _Cutter:
    def __init__(self, lines: Sequence[str], limit: int) -> None:
        self._lines = lines
        self._limit = limit

    def atoms(self, siblings: Sequence[_Block], lead: Lead) -> Iterator[_Atom]:
        headings: dict[str, str] = {}
        for group in self._groups(siblings):
            lead_in: list[str] = []
            whole = self._text(range(group[0].lines.start, group[-1].lines.stop))
            for block in group:
                text = self._text(block.lines)
                if block.node.type == "heading":
                    headings = {tag: h for tag, h in headings.items() if tag < block.node.tag}
                    lead_in = []  # it introduced what stood above the heading
                context = self._bounded((*lead, *headings.values(), *lead_in))
                if block is group[0] and self._fits(context, whole):
                    yield _Atom(context, whole)
                    whole = ""
                elif whole:
                    yield from self._cut(block, context)
                if block.node.type == "heading":
                    headings[block.node.tag] = text
                elif block.node.type == "paragraph":
                    lead_in = [*lead_in[:1], self._last_sentence(text)]

    def _groups(self, siblings: Sequence[_Block]) -> list[list[_Block]]:
        """Group each heading or paragraph with the lists, tables and examples it introduces."""
        groups: list[list[_Block]] = []
        for block in siblings:
            if groups and self._continues(groups[-1][-1], block):
                groups[-1].append(block)
            else:
                groups.append([block])
        return groups

    def _continues(self, previous: _Block, block: _Block) -> bool:
        if block.node.type not in ("heading", "paragraph"):
            return block.node.type != "list_item"
        return bool(
            previous.node.type == "heading"
            or self._text(previous.lines).rstrip("*_ \n").endswith(":")
            or EXAMPLE_LABEL.match(self._lines[block.lines.start].strip("# "))
        )

    def _cut(self, block: _Block, lead: Lead) -> Iterator[_Atom]:
        node, lines = block
        if self._fits(lead, text := self._text(lines)):
            yield _Atom(lead, text)
        elif node.type in _CONTAINERS and node.children:
            yield from self.atoms(_children(node, lines), lead)
        elif node.type in ("table", "fence"):
            rows = lines[2 if node.type == "table" else 1 :]
            head = self._text(range(lines.start, rows.start))
            indent = head[: len(head) - len(head.lstrip())]
            close = f"\n{indent}{node.markup}" if node.type == "fence" else ""
            yield from self._at_breaks(head, lead)
            lead = self._bounded((*lead, head))
            *most, last = self._at_breaks(self._text(rows), lead, close if head in lead else "")
            yield from most
            yield last._replace(close="")
        else:
            yield from self._at_breaks(text, lead)

    def _at_breaks(self, text: str, lead: Lead, close: str = "", level: int = 0) -> Iterator[_Atom]:
        if self._fits(lead, text.rstrip() + close) or level == len(_BREAKS):
            yield _Atom(lead, text, close)
            return
        for fragment in filter(None, _BREAKS[level].split(text)):
            yield from self._at_breaks(fragment, lead, close, level + 1)

    def _last_sentence(self, paragraph: str) -> str:
        """Shorten a long lead-in to its last sentence, the one that introduces the list."""
        if len(paragraph) <= self._limit // 4:
            return paragraph
        return re.split(r"(?<=[.!?])\s+", paragraph.rstrip())[-1] + "\n\n"

    def _bounded(self, lead: Lead) -> Lead:
        """Trim the lead to half of a part. Keep the innermost text, which matters most."""
        kept: list[str] = []
        for text in reversed(lead):
            if sum(map(len, kept)) + len(text) <= self._limit // 2:
                kept.insert(0, text)
        return tuple(kept)

    def _fits(self, lead: Lead, text: str) -> bool:
        return sum(map(len, lead)) + len(text.rstrip()) <= self._limit

    def _text(self, lines: range) -> str:
        return "".join(f"{line}\n" for line in self._lines[lines.start : lines.stop])
