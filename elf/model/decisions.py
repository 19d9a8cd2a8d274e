"""The result of checking a tool call against the guards and rewrites."""

from typing import NamedTuple

from elf.model.actions import Action, strictest
from elf.model.entries import Entry, Guard, Rewrite, RewriteMode
from elf.model.frozen import frozen


class Line(NamedTuple):
    """A line that a write adds or removes. It may be shown, but is never stored."""

    number: int  # in the file after the write, or before it if removed; 0 if it is not known
    text: str
    is_removed: bool = False

    def __str__(self) -> str:
        place = f" line {self.number}" if self.number else ""
        return f"{'Removes' if self.is_removed else 'Adds'}{place}: {self.text}"


@frozen()
class Finding:
    """A guard that holds."""

    entry: Entry[Guard]
    subject: str  # the command or the path that matched
    detail: str = ""  # a sentence on what is wrong with it, where the guard's text cannot know
    lines: tuple[Line, ...] = ()  # for `adds` and `removes`
    path: str = ""  # the file that matched, or the first of the `changed` ones

    @property
    def action(self) -> Action:
        return self.entry.body.action


@frozen()
class Rewritten:
    """A rewritten command line. It runs in place of the original only in `apply` mode."""

    mode: RewriteMode
    original: str
    command: str
    entries: tuple[Entry[Rewrite], ...]


@frozen()
class Decision:
    findings: tuple[Finding, ...] = ()  # one for each id, the strictest first
    rewritten: Rewritten | None = None
    notices: tuple[str, ...] = ()  # for the person, on what could not be judged

    @property
    def action(self) -> Action | None:
        """Return the strictest action, or None if the call is allowed. A rewrite may block too."""
        if self.rewritten and self.rewritten.mode == "block":
            return Action.BLOCK
        return strictest(finding.action for finding in self.findings)

    @property
    def blocked(self) -> bool:
        """Return whether the call is stopped, if only for a reminder or a question."""
        return self.action not in (None, Action.WARN)

    @property
    def blocks(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.action is not Action.WARN)

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.action is Action.WARN)
