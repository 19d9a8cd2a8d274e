"""A YAML tree in which every scalar is a string, and every node has its line and problems."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from elf.model.errors import Problem, Severity

CUT_TEXT = "cut-text"  # the one error after which the value is still known


@lru_cache(maxsize=1024)
def fold(word: str) -> str:
    """Normalise a key, so that `max_chars`, `maxChars` and `Max-Chars` are equal."""
    return re.sub(r"[\s_-]", "", word).casefold()


@dataclass(slots=True)
class Document:
    """A file, or any part of one. `content` is None when it is empty or cannot be read."""

    file: str
    line: int
    content: "str | list[Document] | dict[str, Document] | None" = None
    own_problems: tuple[Problem, ...] = ()

    @classmethod
    def of(cls, data: object, file: str, line: int = 1) -> "Document":
        """Build a document from plain data, such as JSON."""
        if isinstance(data, Mapping):
            return cls(file, line, {str(k): cls.of(v, file, line) for k, v in data.items()})
        if isinstance(data, list | tuple):
            return cls(file, line, [cls.of(item, file, line) for item in data])
        if isinstance(data, bool):
            return cls(file, line, str(data).lower())
        return cls(file, line, None if data is None else str(data))

    @classmethod
    def unreadable(cls, problem: Problem) -> "Document":
        return cls(problem.file, problem.line, None, (problem,))

    @property
    def items(self) -> "list[Document]":
        """Return a list's items. Anything else counts as a list of itself."""
        return self.content if isinstance(self.content, list) else [self]

    @property
    def data(self) -> Any:
        """Return the content as plain strings, lists and dicts."""
        if isinstance(self.content, dict):
            return {key: part.data for key, part in self.content.items()}
        if isinstance(self.content, list):
            return [part.data for part in self.content]
        return self.content

    @property
    def problems(self) -> list[Problem]:
        """Return the problems of this part and of those inside it."""
        return [problem for part in self.walk() for problem in part.own_problems]

    def walk(self) -> Iterator["Document"]:
        yield self
        if isinstance(self.content, dict | list):
            for part in self.content.values() if isinstance(self.content, dict) else self.content:
                yield from part.walk()

    def get(self, key: str | int) -> "Document | None":
        """Return the part under a key, however it is spelt, or at an index."""
        if isinstance(self.content, dict) and isinstance(key, str):
            return next((part for k, part in self.content.items() if fold(k) == fold(key)), None)
        if isinstance(self.content, list) and isinstance(key, int) and key < len(self.content):
            return self.content[key]
        return None

    def nearest(self, *path: str | int) -> "Document":
        """Return the part at `path`. Skip missing steps, such as the index of a bare item."""
        part = self
        for step in path:
            part = part.get(step) or part
        return part

    def problem(
        self, code: str, message: str, suggestion: str = "", severity: Severity = "error"
    ) -> Problem:
        return Problem(self.file, self.line, code, message, suggestion, severity)

    def report(
        self, code: str, message: str, suggestion: str, severity: Severity = "error"
    ) -> None:
        self.own_problems += (self.problem(code, message, suggestion, severity),)


def is_fatal(problem: Problem) -> bool:
    """Return whether the problem makes its part unusable."""
    return problem.severity == "error" and problem.code != CUT_TEXT
