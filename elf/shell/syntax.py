"""The syntax tree of a command line."""

from typing import Literal, NamedTuple

# Offsets count characters of the line that was analysed. They are None in text that is not a
# verbatim part of it, such as a script assembled from variables.
Offset = int | None


class Text(NamedTuple):
    value: str
    quoted: bool
    start: Offset = None


class Variable(NamedTuple):
    name: str  # "" for arithmetic, and other forms whose value is not followed
    quoted: bool
    operator: str = ""  # the `:-` of `${name:-operand}`
    operand: "tuple[Part, ...]" = ()


class Substitution(NamedTuple):
    script: "Statement"
    quoted: bool
    as_file: bool = False  # <(...) and >(...)


Part = Text | Variable | Substitution


class Word(NamedTuple):
    parts: tuple[Part, ...]
    source: str = ""
    start: Offset = None


class Assignment(NamedTuple):
    name: str
    values: tuple[Word, ...]
    is_array: bool
    appends: bool


class Redirect(NamedTuple):
    descriptor: str
    operator: str  # "<<" for a here-document or here-string, whose text is the target
    target: Word


class Joins(NamedTuple):
    """How a command is joined to its neighbours, and whether the line's exit status covers it."""

    before: str = ""  # "&&", "||", ";" (a newline too), "|" or "&"; "" at an end of the line
    after: str = ""
    # What lets the line exit 0 though this command failed or never ran: any of "||", ";", "|", "&",
    # "!", "if", "case", "loop", "substitution", "trap" and "syntax error". Empty if nothing does.
    masked_by: frozenset[str] = frozenset()

    def within(self, outer: "Joins") -> "Joins":
        """Combine with the joins of the enclosing group, whose operators apply at its two ends."""
        if not (any(self) and any(outer)):
            return self if any(self) else outer
        masks = self.masked_by | outer.masked_by
        return Joins(self.before or outer.before, self.after or outer.after, masks)


class Simple(NamedTuple):
    assignments: tuple[Assignment, ...]
    words: tuple[Word, ...]
    redirects: tuple[Redirect, ...]
    source: str
    joins: Joins = Joins()


class Pipeline(NamedTuple):
    stages: "tuple[Statement, ...]"
    joins: Joins = Joins()


class Block(NamedTuple):
    statements: "tuple[Statement, ...]"
    # A branch may not run. What follows `[ ... ] &&` is taken to, but its `cd` may not have.
    kind: Literal["plain", "subshell", "branch", "tested"] = "plain"
    redirects: tuple[Redirect, ...] = ()
    joins: Joins = Joins()


class For(NamedTuple):
    name: str
    values: tuple[Word, ...]
    body: "Statement"
    joins: Joins = Joins()


class While(NamedTuple):
    body: "Statement"  # with the condition at its start
    joins: Joins = Joins()


class Function(NamedTuple):
    name: str
    body: "Statement"
    joins: Joins = Joins()


Statement = Simple | Pipeline | Block | For | While | Function
