"""Report what became of every line of every imported file."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal, NamedTuple

# "unchanged" was imported earlier. "left" stays in force where it is, or is not the team's.
Outcome = Literal["imported", "unchanged", "left", "skipped"]
Step = Callable[[], None]  # advances the progress bar by one item
Change = Literal["added", "changed", "removed", "conflict"]


@dataclass(frozen=True)
class SourceDrift:
    """One way in which a file that was imported before differs from its entries."""

    change: Change
    source: str
    line: int | None  # of the section, unless that is gone
    entries: list[str]

    def __str__(self) -> str:
        ids = ", ".join(self.entries)
        if self.change == "conflict":
            what = "has changed too" if self.line else "is gone"
            return f"Conflict: {ids} was edited, and its section of {self.source} {what}."
        return {
            "added": f"{self.source} has a section at line {self.line} that is not imported.",
            "changed": f"{self.source} has changed the section of {ids}.",
            "removed": f"{self.source} no longer has the section of {ids}.",
        }[self.change]

    @property
    def advice(self) -> str:
        if self.change != "conflict":
            return "Run `elf import`. To keep the entries as they are, run `elf import --detach`."
        if self.line:
            return (
                "Your version stays in force. `elf import --again` adds the new text beside it, "
                "and you can then remove one of the two."
            )
        return "It stays in force. Remove it, or run `elf import --again` to keep it as your own."


class Fate(NamedTuple):
    outcome: Outcome
    reason: str = ""
    entries: tuple[str, ...] = ()


@dataclass
class FileReport:
    file: str
    format: str = ""
    unit: Literal["line", "row"] = "line"
    total: int = 0
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    _fates: dict[int, Fate] = field(default_factory=dict)
    _fallbacks: dict[int, Fate] = field(default_factory=dict)
    _layout: set[int] = field(default_factory=set)

    def account(
        self, lines: Iterable[int], outcome: Outcome, reason: str = "", entries: Iterable[str] = ()
    ) -> None:
        """Record the lines' outcome. The first one stands, so a repeated heading counts once."""
        fate = Fate(outcome, reason, tuple(entries))
        for line in lines:
            self._fates.setdefault(line, fate)

    def account_for_rest(self, outcome: Outcome, reason: str) -> None:
        self.total = self.total or 1  # so that a file that was never read still has a reason
        self.account(range(1, self.total + 1), outcome, reason)

    def skip_unless_used(self, lines: Iterable[int], reason: str) -> None:
        """Report these lines as skipped for this reason, unless an entry takes them."""
        self._fallbacks.update(dict.fromkeys(lines, Fate("skipped", reason)))

    def layout(self, lines: Iterable[int]) -> None:
        """Mark blank lines, rulers or frontmatter, which share the outcome of nearby text."""
        self._layout.update(lines)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def fail(self, line: int, cause: str) -> None:
        """Record an error in one line. The other lines can still be used."""
        self.errors.append(f"{self.unit} {line}: {cause}")
        self.account([line], "skipped", cause)

    @property
    def spans(self) -> list[tuple[int, int, Fate]]:
        """Return the first line, last line and fate of each run, with no gap or overlap."""
        known = {**self._fallbacks, **self._fates}
        text = known.keys() - self._layout or known.keys()
        fate = known[min(text)] if text else Fate("skipped", "there is no text in it")
        fates = []
        for line in range(1, self.total + 1):
            if line not in self._layout:
                fate = known.get(line, Fate("skipped", "not understood"))
            fates.append(fate)
        spans: list[tuple[int, int, Fate]] = []
        for fate, run in groupby(fates):
            done = spans[-1][1] if spans else 0
            spans.append((done + 1, done + len(list(run)), fate))
        return spans

    @property
    def status(self) -> Outcome | Literal["failed"]:
        if self.errors:
            return "failed"
        outcomes = {fate.outcome for fate in self._fates.values()}
        ranked: tuple[Outcome, ...] = ("imported", "unchanged", "left")
        return next((outcome for outcome in ranked if outcome in outcomes), "skipped")

    def to_data(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "format": self.format or None,
            "status": self.status,
            "unit": self.unit,
            "total": self.total,
            "spans": [
                {"first": first, "last": last, **fate._asdict()} for first, last, fate in self.spans
            ],
            "notes": self.notes,
            "errors": self.errors,
        }


@dataclass
class ImportReport:
    dry_run: bool
    files: list[FileReport] = field(default_factory=list)
    entries: list[str] = field(default_factory=list)  # the ids that were written
    removed: list[str] = field(default_factory=list)  # the ids that were deleted
    records: int = 0  # added to the journal
    drift: list[SourceDrift] = field(
        default_factory=list
    )  # as found; only conflicts outlast an import
    leftovers: list[str] = field(default_factory=list)  # the ids that `--prune` would delete
    detached: list[str] = field(default_factory=list)  # files
    always_tokens: int = 0  # about what these files' golden rules cost in each request
    notes: list[str] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return any(file.errors for file in self.files)

    def to_data(self) -> dict[str, Any]:
        files = [file.to_data() for file in self.files]
        return {**vars(self), "files": files, "drift": list(map(vars, self.drift))}
