"""Read the chains, pipes and redirects that PowerShell and cmd have in common."""

import re
from abc import ABC, abstractmethod

from elf.shell.chains import Link, chained, masked, piped
from elf.shell.limits import Budget
from elf.shell.syntax import Block, Offset, Part, Redirect, Statement, Text, Variable, Word

_OPERATOR = re.compile(r"&&|\|\||[&|;\n]")
_REDIRECT = re.compile(r"([\d*]?)(>>|>&?|<)")
_NULL_DEVICE = Word((Text("/dev/null", quoted=True),))


class WindowsReader(ABC):
    """Builds the same tree as the bash parser does, so that one walk serves every shell."""

    blank: re.Pattern[str]  # what may stand between two words

    def __init__(self, text: str, origin: Offset, budget: Budget) -> None:
        budget.spend(chars=len(text))
        self.text = text
        self.origin = origin
        self.budget = budget
        self.at = 0

    @abstractmethod
    def command(self, closer: str) -> Statement | None:
        """Read one stage of a pipeline, if one starts here."""

    @abstractmethod
    def parts(self, closer: str) -> list[Part]:
        """Read the parts of the word that starts here, if one does."""

    def script(self, closer: str = "") -> Statement:
        """Read statements up to the closing bracket or, with none, to the end of the text."""
        links: list[Link] = []
        operator = ""
        with self.budget:
            while self.at < len(self.text) and not (closer and self.take(re.escape(closer))):
                start = self.at
                if pipeline := self.pipeline(closer):
                    links.append(Link(operator, pipeline))
                    operator = ""
                if found := self.take(_OPERATOR):
                    # In cmd, `&` only separates. A line may end in `&&` and go on below.
                    operator = found[0] if found[0] in ("&&", "||") else operator
                elif self.at == start:  # a bracket that closes nothing
                    self.budget.saw_errors = True
                    self.at += 1
        return chained(links)

    def pipeline(self, closer: str) -> Statement | None:
        stages = []
        while stage := self.command(closer):
            stages.append(stage)
            self.take(self.blank)
            if not self.take(r"\s{0,200}\|(?!\|)\s*"):
                break
        return piped(stages) if stages else None

    def word(self, closer: str) -> Word | None:
        self.take(self.blank)
        start = self.at
        parts = self.parts(closer)
        offset = None if self.origin is None else self.origin + start
        return Word(tuple(parts), self.text[start : self.at], offset) if parts else None

    def redirect(self, closer: str) -> Redirect | None:
        self.take(self.blank)
        if not (found := self.take(_REDIRECT)):
            return None
        target = self.word(closer)
        if not target or target.source.lower() in ("nul", "$null"):
            target = _NULL_DEVICE
        return Redirect(found[1].strip("*"), found[2], target)

    def take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        """Move past the pattern, if it matches here."""
        self.budget.spend()
        if found := re.compile(pattern).match(self.text, self.at):
            self.at = found.end()
        return found


def branch(statement: Statement) -> Statement:
    """Mark a statement as one that may not run."""
    return masked(Block((statement,), "branch"), "if")


def environment_variable(name: str) -> Variable:
    name = name.upper()
    return Variable({"USERPROFILE": "HOME", "CD": "PWD"}.get(name, name), quoted=True)


def literal(text: str) -> Word:
    return Word((Text(text, quoted=True),), text)
