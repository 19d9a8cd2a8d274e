"""Split a document at its headings into sections that each make sense alone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from markdown_it.tree import SyntaxTreeNode

from elf.exchange.markdown.blocks import EXAMPLE_LABEL, TextLine, blocks, is_closed, joined, span
from elf.exchange.markdown.unfenced import is_code
from elf.exchange.reading import Passage
from elf.exchange.report import FileReport

_STEP = re.compile(r"\W*step\s+\d", re.I)
_SOURCE_CODE = re.compile(r"\s*(//|/\*|\{\s*$)")
_LINK_DEFINITION = re.compile(r" {0,3}\[([^][]+)\]: *\S.*")
_LONGEST_LEAD_IN = 200


@dataclass
class _Chunk:
    """A heading, and what follows it up to the next."""

    level: int = 0
    title: str = ""
    heading: list[TextLine] = field(default_factory=list)
    body: list[TextLine] = field(default_factory=list)
    is_code: bool = True

    @property
    def has_body(self) -> bool:
        return any(line.text.strip() for line in self.body)

    @property
    def is_lead_in(self) -> bool:
        """Return whether the body only introduces a list, as "Never do any of these:" does."""
        text = joined(self.body).rstrip("*_")
        return text.endswith(":") and len(text) <= _LONGEST_LEAD_IN

    def belongs_to(self, section: "_Chunk") -> bool:
        """Return whether this is an example of the section's rule, or a step of its procedure."""
        if EXAMPLE_LABEL.match(self.title) and section.has_body:
            return self.level >= section.level
        if _STEP.match(self.title):
            return self.level > section.level or bool(_STEP.match(section.title))
        is_example = EXAMPLE_LABEL.match(self.title) or (self.is_code and self.has_body)
        return self.level > section.level > 1 and bool(is_example)


def sections_of(lines: Sequence[TextLine], report: FileReport) -> Iterator[Passage]:
    if _SOURCE_CODE.match(text := joined(lines)):
        yield Passage("", "", text, [line.number for line in lines if line.text.strip()])
        return
    tree = blocks(line.text for line in lines)
    chunks = _merged(_chunks(tree, lines, report))
    hidden = set(range(1, report.total + 1)) - {line.number for line in lines}
    definitions = _link_definitions(tree, lines)
    above: list[_Chunk] = []
    for chunk, following in zip(chunks, [*chunks[1:], _Chunk()], strict=True):
        above = [parent for parent in above if 0 < parent.level < chunk.level]
        is_parent = following.level > chunk.level > 0
        if (chunk.has_body and not (is_parent and chunk.is_lead_in)) or (
            not is_parent and _is_rule_heading(chunk, hidden)
        ):
            yield _with_its_links(_section(chunk, above), definitions)
        above.append(chunk)
    headings = (line.number for chunk in chunks for line in (*chunk.heading, *chunk.body))
    report.skip_unless_used(headings, "a heading with nothing under it")


def _is_rule_heading(chunk: _Chunk, hidden: set[int]) -> bool:
    """Return whether a bare heading may be a rule. One above removed text is not."""
    below = (line.number + step for line in chunk.heading for step in (1, 2))
    return len(chunk.title.split()) > 2 and hidden.isdisjoint(below)


def _section(chunk: _Chunk, above: Sequence[_Chunk]) -> Passage:
    context = [p.heading + p.body if p.is_lead_in else p.heading for p in above]
    own = chunk.heading + chunk.body
    text = "\n\n".join(filter(None, map(joined, (*context, own))))
    numbers = [line.number for line in own if line.text.strip()]
    inherited = [line.number for group in context for line in group]
    return Passage(chunk.title, chunk.title, text, numbers, inherited)


def _link_definitions(tree: SyntaxTreeNode, lines: Sequence[TextLine]) -> dict[str, str]:
    """Return each `[label]: URL` line, by its label."""
    taken = {index for node in tree.children for index in span(node)}  # a definition makes no node
    rest = (line.text for index, line in enumerate(lines) if index not in taken)
    definitions = filter(None, map(_LINK_DEFINITION.fullmatch, rest))
    return {found[1].lower(): found[0].strip() for found in definitions}


def _with_its_links(section: Passage, definitions: Mapping[str, str]) -> Passage:
    labels = dict.fromkeys(re.findall(r"\[([^][]+)\](?!\()", section.text.lower()))
    used = (definitions[label] for label in labels if label in definitions)
    missing = "\n".join(line for line in used if line not in section.text)
    return replace(section, text=f"{section.text}\n\n{missing}") if missing else section


def _chunks(tree: SyntaxTreeNode, lines: Sequence[TextLine], report: FileReport) -> list[_Chunk]:
    chunks, done = [_Chunk()], 0
    for node in tree.children:
        own = list(lines[span(node).start : span(node).stop])
        gap, done = lines[done : span(node).start], span(node).stop
        chunk = chunks[-1]
        chunk.body += gap  # blank lines, and link definitions
        if _is_heading(node, own) and not is_code(lines, span(node), after_title=len(chunks) > 1):
            chunks.append(_Chunk(int(node.tag[1]), node.children[0].content, own))
        elif node.type == "hr" and not is_code(lines, span(node), after_title=True):
            report.layout(line.number for line in own)
        else:
            chunk.body += own + _missing_close(node, own, report)
            chunk.is_code &= node.type == "fence"
    chunks[-1].body += lines[done:]
    return chunks


def _is_heading(node: SyntaxTreeNode, own: Sequence[TextLine]) -> bool:
    # A ruler right under a paragraph makes a heading of it, which is rarely meant.
    is_sentence = len(own) > 2 or own[0].text.rstrip().endswith(".")
    return node.type == "heading" and (node.markup[0] == "#" or not is_sentence)


def _missing_close(
    node: SyntaxTreeNode, own: Sequence[TextLine], report: FileReport
) -> list[TextLine]:
    if node.type != "fence" or is_closed(node):
        return []
    report.note(f"The code on line {own[0].number} never closes. Is the file truncated?")
    return [TextLine(own[-1].number, node.markup)]


def _merged(chunks: Sequence[_Chunk]) -> list[_Chunk]:
    merged = [chunks[0]]
    for chunk in chunks[1:]:
        section = merged[-1]
        if section.level and chunk.belongs_to(section):
            section.body += chunk.heading + chunk.body
        else:
            merged.append(chunk)
    return merged
