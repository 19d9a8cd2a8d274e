"""Parse Markdown's block structure, with the lines that each block takes."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

# What introduces an example, in a heading or on a line of its own.
EXAMPLE_LABEL = re.compile(
    r"\W*([✅❌✓✗]|(for )?examples?\b|(good|bad|correct|incorrect|wrong|right|before|after)"
    r"( examples?| usage| code)?\s*($|[:(*–—-]))",
    re.I,
)


class TextLine(NamedTuple):
    number: int  # in the file
    text: str


def numbered(lines: Iterable[str]) -> list[TextLine]:
    return [TextLine(*pair) for pair in enumerate(lines, 1)]


@cache
def _parser(*, html: bool) -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": html}).enable("table").disable("inline")


def blocks(lines: Iterable[str], *, html: bool = False) -> SyntaxTreeNode:
    """Parse the lines. Without `html`, text in tags such as <rules> is ordinary Markdown."""
    return SyntaxTreeNode(_parser(html=html).parse("\n".join(lines) + "\n"))


def span(node: SyntaxTreeNode) -> range:
    """Return the node's line indexes, from 0."""
    return range(*node.map or (0, 0))


def fences(tree: SyntaxTreeNode) -> list[SyntaxTreeNode]:
    return [node for node in tree.walk() if node.type == "fence"]


def is_closed(fence: SyntaxTreeNode) -> bool:
    return len(span(fence)) > fence.content.count("\n") + 1


def joined(lines: Sequence[TextLine]) -> str:
    return "\n".join(line.text for line in lines).strip("\n").rstrip()
