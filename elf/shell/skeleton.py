"""Read simple commands from a skeleton: a script whose quoted text is blanked out."""

import re
from bisect import bisect_left
from itertools import chain
from typing import NamedTuple

from elf.model.regex import lazy_regex
from elf.model.text import name_set
from elf.shell.chains import Link, chained, masked, piped
from elf.shell.syntax import (
    Assignment,
    Block,
    Offset,
    Part,
    Redirect,
    Simple,
    Statement,
    Text,
    Word,
)

DECLARATIONS = frozenset(["export", "local", "declare", "readonly", "typeset"])
KEYWORDS = name_set("if then elif else fi while until do done esac ! { }")

_WORD = r"[^\s;&|<>()]+"
_TOKEN = lazy_regex(
    rf"(?P<descriptor>\d{{0,32}})(?P<operator>&>>?|>[>|&]?|<&?) *(?P<target>{_WORD})"
    rf"|(?P<name>\w+)(?P<sign>\+?=)(?P<value>\([^()]*\)|(?:{_WORD})?)"
    rf"|{_WORD}"
)
_SEPARATOR = lazy_regex(r"\|\||&&|\|&|(?<!>)\||(?<![<>])&(?!>)|[;\n(){]|\Z")


class QuotedSpan(NamedTuple):
    """A quoted or expanded stretch of a word."""

    start: int
    end: int
    parts: tuple[Part, ...]


class Skeleton(NamedTuple):
    text: str
    code: str  # as long as `text`, but only operators, blanks and plain ASCII words
    origin: Offset  # of `text` in the analysed line
    pieces: list[QuotedSpan]
    documents: dict[int, Word]  # here-documents, by the position of their operator

    def word(self, start: int, end: int) -> Word:
        parts: list[Part] = []
        at = start
        first, last = bisect_left(self.pieces, (start,)), bisect_left(self.pieces, (end,))
        for piece in self.pieces[first:last]:
            if at < piece.start:
                parts.append(Text(self.text[at : piece.start], False, self._offset(at)))
            parts += piece.parts
            at = piece.end
        if at < end:
            parts.append(Text(self.text[at:end], False, self._offset(at)))
        return Word(tuple(parts), self.text[start:end], self._offset(start))

    def words(self, start: int, end: int) -> tuple[Word, ...]:
        found = re.compile(_WORD).finditer(self.code, start, end)
        return tuple(self.word(*word.span()) for word in found)

    def simple(self, start: int, end: int) -> Simple:
        assignments: list[Assignment] = []
        words: list[Word] = []
        redirects: list[Redirect] = []
        for token in _TOKEN.finditer(self.code, start, end):
            if token["operator"]:
                redirects.append(self._redirect(token))
            elif token["name"] and (not words or words[0].source in DECLARATIONS):
                assignments.append(self._assignment(token))
            elif words or token[0] not in KEYWORDS:
                words.append(self.word(*token.span()))
        # The blanks around it may stand for a comment, or for an earlier here-document's body.
        code = self.code[start:end]
        source = self.text[end - len(code.lstrip()) : start + len(code.rstrip())].strip()
        return Simple(tuple(assignments), tuple(words), tuple(redirects), source)

    def flat(self) -> Statement:
        """Read the script as nothing but chains and pipes.

        That is exact for most command lines. It also salvages one that has no valid parse: every
        command in it is still seen, and quoted text is still only text.
        """
        levels: list[list[Link]] = [[]]  # one more for each open parenthesis
        stages: list[Statement] = []
        start, operator = 0, ""
        for separator in _SEPARATOR.finditer(self.code):
            if self.code[start : separator.start()].strip():
                simple = self.simple(start, separator.start())
                is_negated = self.code[start : separator.start()].lstrip().startswith("! ")
                stages.append(masked(simple, "!") if is_negated else simple)
                if separator[0] not in ("|", "|&"):
                    levels[-1].append(Link(operator, piped(stages)))
                    stages, operator = [], separator[0]
            if separator[0] == "(":
                levels.append([])
            elif separator[0] == ")" and len(levels) > 1:
                subshell = Block((chained(levels.pop()),), "subshell")
                levels[-1].append(Link("", subshell))
            start = separator.end()
        unfinished = (Link("", stage) for stage in stages)
        return chained([*chain.from_iterable(levels), *unfinished], operator)

    def _redirect(self, token: re.Match[str]) -> Redirect:
        at = token.start("operator")
        target = self.documents.get(at) or self.word(*token.span("target"))
        operator = "<<" if self.text.startswith("<<", at) else token["operator"]
        return Redirect(token["descriptor"], operator, target)

    def _assignment(self, token: re.Match[str]) -> Assignment:
        is_array = token["value"].startswith("(")
        span = token.span("value")
        values = self.words(*span) if is_array else (self.word(*span),)
        name = self.text[token.start() : token.end("name")]
        return Assignment(name, values, is_array, appends=token["sign"] == "+=")

    def _offset(self, position: int) -> Offset:
        return None if self.origin is None else self.origin + position
