"""The types of `elf diff`'s report. Their fields are its JSON."""

from dataclasses import dataclass, field
from typing import Any, Literal

from elf.model.actions import Action
from elf.model.entries import Kind, RewriteMode
from elf.model.errors import Problem


@dataclass(frozen=True)
class Weakening:
    id: str  # a guard's, or the name of the setting or source that takes guards with it
    reason: str  # in ELF's own words, which are safe in Markdown
    examples: tuple[str, ...] = ()  # what now gets further than it did


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What one side does with a command or a file write."""

    decision: Action | Literal["allow"]
    guards: tuple[str, ...] = ()
    rewrites: tuple[str, ...] = ()
    becomes: str | None = None
    mode: RewriteMode | None = None

    @property
    def strictness(self) -> int:
        return -1 if self.decision == "allow" else self.decision.strictness


@dataclass(frozen=True, kw_only=True)
class ChangedCall:
    subject: str  # the command, or a tool and its path
    before: Verdict
    after: Verdict
    times: int | None = None  # how often it was recorded, in a replay


@dataclass(frozen=True)
class ChangedCalls:
    newly_blocked: list[ChangedCall] = field(default_factory=list)
    newly_allowed: list[ChangedCall] = field(default_factory=list)
    rewritten: list[ChangedCall] = field(default_factory=list)
    warned: list[ChangedCall] = field(default_factory=list)  # a milder action comes or goes


@dataclass(frozen=True)
class Replay:
    commands: int
    outcomes: ChangedCalls


@dataclass(frozen=True, kw_only=True)
class EntryChange:
    id: str
    kind: Kind
    change: Literal["added", "changed", "removed"]
    before: dict[str, Any] | None  # its keys, as the YAML spells them
    after: dict[str, Any] | None


@dataclass(frozen=True)
class SettingChange:
    name: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Stale:
    id: str
    note: str


@dataclass(frozen=True)
class PromptSize:
    """The size of the golden rules, in characters."""

    before: int
    after: int
    limit: int


@dataclass(frozen=True, kw_only=True)
class DiffReport:
    base: str | None = None  # commit ids
    head: str | None = None
    weakened: list[Weakening]
    outcomes: ChangedCalls
    entries: list[EntryChange]
    settings: list[SettingChange]
    files: list[str]  # changed, and neither entries nor settings: templates and the shim
    problems: list[Problem]  # that the change brings
    prompt: PromptSize
    stale: list[Stale] = field(default_factory=list)
    replay: Replay | None = None
    notes: list[str] = field(default_factory=list)
    uncommitted: "DiffReport | None" = None  # from HEAD to the work tree

    @property
    def weakens(self) -> bool:
        return bool(self.weakened or (self.uncommitted and self.uncommitted.weakened))
