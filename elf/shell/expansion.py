"""Expand words into the arguments that a program would get. Globs stay as they are."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from elf.shell.commands import Argument
from elf.shell.limits import Budget
from elf.shell.scope import STAND_INS, UNKNOWN, Scope, home
from elf.shell.syntax import Part, Substitution, Text, Variable, Word


class Expander:
    def __init__(
        self, scope: Scope, budget: Budget, substitute: Callable[[Substitution, Scope], str]
    ) -> None:
        self._scope = scope
        self._budget = budget
        self._substitute = substitute

    def arguments(self, words: Iterable[Word]) -> list[Argument]:
        return [Argument.of(field, word) for word in words for field in self._fields(word)]

    def text(self, parts: Iterable[Part]) -> str:
        """Expand without word splitting, as in an assignment."""
        return "".join(" ".join(self._values(part)) for part in _with_home(parts))

    def _fields(self, word: Word) -> Iterator[str]:
        for parts in self._alternatives(word.parts):
            fields: list[str] = []
            joins = False  # whether the next value continues the last field
            for part in _with_home(parts):
                for index, value in enumerate(self._values(part)):
                    joins = joins and index == 0
                    if part.quoted or isinstance(part, Text):
                        pieces = [value]
                    else:
                        pieces = value.split()
                        joins = joins and not value[:1].isspace()
                        self._budget.spend(len(pieces))
                    if pieces:
                        fields += [fields.pop() + pieces[0], *pieces[1:]] if joins else pieces
                        joins = True
            yield from fields

    def _alternatives(self, parts: tuple[Part, ...]) -> Iterator[tuple[Part, ...]]:
        """Yield each alternative of a brace expansion."""
        for index, part in enumerate(parts):
            if isinstance(part, Text) and not part.quoted and (marks := _braces(part.value)):
                text = part.value
                for start, end in pairwise(marks):
                    self._budget.spend(len(parts) + 1, chars=10 * len(text))
                    choice = text[: marks[0]] + text[start + 1 : end] + text[marks[-1] + 1 :]
                    chosen = (*parts[:index], Text(choice, quoted=False), *parts[index + 1 :])
                    with self._budget:
                        yield from self._alternatives(chosen)
                return
        yield parts

    def _values(self, part: Part) -> tuple[str, ...]:
        if isinstance(part, Text):
            return (part.value,)
        if isinstance(part, Substitution):
            values: tuple[str, ...] = (self._substitute(part, self._scope),)
        else:
            values = self._variable(part)
        self._budget.spend(len(values), chars=sum(map(len, values)))
        return values

    def _variable(self, variable: Variable) -> tuple[str, ...]:
        name, operator = variable.name.replace("*", "@"), variable.operator.lstrip(":")
        operand = self.text(variable.operand)
        values = self._scope.lookup(name)
        is_stand_in = values is not None and name not in self._scope.variables and name in STAND_INS
        self._budget.has_guessed |= bool(operator) or is_stand_in
        if operator in ("-", "=") and not (values and any(values)):
            return (operand,)
        if not name or operator == "+":
            return (UNKNOWN,)
        if values is None:
            return (f"${{{name}}}",)
        if operator[:1] in ("%", "#"):
            if not set("*?[").isdisjoint(operand):
                return (UNKNOWN,)
            trim = str.removesuffix if operator[0] == "%" else str.removeprefix
            return tuple(trim(value, operand) for value in values)
        return values


def _braces(text: str) -> list[int]:
    """Return the positions of the braces and the commas of the first `{a,b}`."""
    opened: list[list[int]] = []
    closed: list[list[int]] = []
    for found in re.finditer("[{,}]", text) if "{" in text else ():
        if found[0] == "{":
            opened.append([found.start()])
        elif opened:
            opened[-1].append(found.start())
            if found[0] == "}":
                closed.append(opened.pop())
    return min((marks for marks in closed if len(marks) > 2), default=[])


def _with_home(parts: Iterable[Part]) -> Iterator[Part]:
    for index, part in enumerate(parts):
        if index == 0 and isinstance(part, Text) and not part.quoted and part.value[:1] == "~":
            user, slash, rest = part.value[1:].partition("/")
            yield Text((f"/home/{user}" if user else home()) + slash + rest, quoted=True)
        else:
            yield part
