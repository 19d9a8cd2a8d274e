"""The result of checking a tool call against the guards and rewrites."""

from dataclasses import dataclass

from elf.model.actions import Action, strictest
from elf.model.entries import Entry, Guard, Rewrite, RewriteMode


@dataclass(frozen=True)
class Finding:
    """A guard that holds."""

    entry: Entry[Guard]
    subject: str  # the command or the path that matched
    detail: str = ""  # a sentence on what is wrong with it, where the guard's text cannot know

    @property
    def action(self) -> Action:
        return self.entry.body.action


@dataclass(frozen=True)
class Rewritten:
    """A rewritten command line. It runs in place of the original only in `apply` mode."""

    mode: RewriteMode
    original: str
    command: str
    entries: tuple[Entry[Rewrite], ...]


@dataclass(frozen=True)
class Decision:
    findings: tuple[Finding, ...] = ()  # one for each id, the strictest first
    rewritten: Rewritten | None = None

    @property
    def action(self) -> Action | None:
        """Return the strictest action, or None if the call is allowed. A rewrite may block too."""
        if self.rewritten and self.rewritten.mode == "block":
            return Action.BLOCK
        return strictest(finding.action for finding in self.findings)

    @property
    def blocked(self) -> bool:
        return self.action is Action.BLOCK

    @property
    def blocks(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.action is Action.BLOCK)

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.action is Action.WARN)
