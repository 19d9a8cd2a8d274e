"""Build chains such as `a && b | c`, and record how each command is joined to the others."""

from collections.abc import Sequence
from typing import NamedTuple

from elf.shell.syntax import Block, Joins, Pipeline, Simple, Statement

_TESTS = ("[", "[[", "test")


class Link(NamedTuple):
    operator: str  # the one before it: "&&", "||", or any other that starts a new chain
    statement: Statement


def chained(links: Sequence[Link], last_operator: str = "") -> Statement:
    """Join the links into one statement. A command is assumed to succeed, but a test may not."""
    if len(links) == 1 and last_operator != "&" and links[0].operator != "||":
        return links[0].statement
    statements: list[Statement] = []
    tested: list[Statement] = []  # what runs only if a test has held
    follows_test = False
    for operator, statement in _with_joins(links, last_operator):
        if operator == "&&" and (tested or follows_test):
            tested.append(statement)
            continue
        if tested:
            must_hold = operator == "||" and ends_with(statement, "exit", "return")
            statements.append(Block(tuple(tested), "plain" if must_hold else "tested"))
            tested = []
        statements.append(Block((statement,), "branch") if operator == "||" else statement)
        follows_test = ends_with(statement, *_TESTS)
    statements += [Block(tuple(tested), "tested")] if tested else []
    return statements[0] if len(statements) == 1 else Block(tuple(statements))


def piped(stages: Sequence[Statement]) -> Statement:
    """Join the stages into a pipeline, whose exit status is that of the last."""
    if len(stages) == 1:
        return stages[0]
    first, *middle, last = stages
    into = Joins("", "|", frozenset(["|"]))
    inner = (_joined(stage, into._replace(before="|")) for stage in middle)
    negation = Joins(masked_by=first.joins.masked_by & {"!"})  # it applies to the whole pipeline
    return Pipeline((_joined(first, into), *inner, _joined(last, Joins("|"))), negation)


def masked(statement: Statement, mask: str) -> Statement:
    """Mark a statement whose failure the line's exit status may not show."""
    return _joined(statement, Joins(masked_by=frozenset([mask])))


def ends_with(statement: Statement, *programs: str) -> bool:
    """Return whether the last command that the statement is sure to run is one of `programs`."""
    while isinstance(statement, Block) and statement.kind == "plain" and statement.statements:
        statement = statement.statements[-1]
    return isinstance(statement, Simple) and any(w.source in programs for w in statement.words[:1])


def _with_joins(links: Sequence[Link], last_operator: str) -> list[Link]:
    after = mask = "&" if last_operator == "&" else ""
    found = []
    for place, (operator, statement) in reversed(list(enumerate(links))):
        before = (operator if operator in ("&&", "||", "&") else ";") if place else ""
        masks = frozenset(filter(None, (mask, "||" if before == "||" else "")))
        found.append(Link(operator, _joined(statement, Joins(before, after, masks))))
        after, mask = before, mask if before == "&&" else before
    return found[::-1]


def _joined(statement: Statement, joins: Joins) -> Statement:
    return statement._replace(joins=statement.joins.within(joins))
