"""Turn passages into entries: once each, within the budgets, and never over a person's edit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from elf.compiler.naming import numbered, slug
from elf.compiler.writer import add_entry
from elf.exchange.imported import LedgerRow
from elf.exchange.ledger import Ledger, fingerprint
from elf.exchange.markdown import parts
from elf.exchange.reading import InputFile, Passage, Reading
from elf.exchange.report import Outcome, Step
from elf.model.entries import Body, Entry, Heuristic, Kind, Memory, Rule, full_id
from elf.model.errors import ElfError
from elf.model.settings import Settings
from elf.policy.budget import fit_rules
from elf.privacy.invisible import without_invisible
from elf.syntax.yaml.writer import to_data
from elf.workspace.project import Workspace


@dataclass
class _Job:
    reading: Reading
    passage: Passage
    name: str
    replaces: LedgerRow | None = None

    def __post_init__(self) -> None:
        self.digest = _digest(self.body(self.passage.text))

    def body(self, text: str, *, demoted: bool = False) -> Rule | Heuristic | Memory:
        activation = self.passage.activation
        text = f"{activation.condition}\n\n{text}".lstrip("\n")
        if activation.when:
            return Heuristic(text=text, when=activation.when)
        if activation.always and not demoted:
            return Rule(text=text)
        return Memory(text=text, cues=(activation.description,) if activation.description else ())

    def account(self, outcome: Outcome, reason: str, ids: Sequence[str] = ()) -> None:
        self.reading.report.account(
            (*self.passage.inherited, *self.passage.lines), outcome, reason, ids
        )


class EntryPlanner:
    """Decides which passages become entries of one origin, and writes them."""

    def __init__(
        self,
        workspace: Workspace,
        origin: str,
        settings: Settings,
        entries: Sequence[Entry[Body]],
        rules: list[Entry[Rule]],
        *,
        dry_run: bool,
    ) -> None:
        """Load the ledger. `rules`, which share the golden-rule budget, is updated in place."""
        self._workspace = workspace
        self._origin = origin
        self._settings = settings
        self._dry_run = dry_run
        self._ledger = Ledger(workspace, origin)
        self._rules = rules
        self._entries = {e.name: _digest(e.body) for e in entries if e.origin == origin}
        self._first: dict[str, _Job] = {}  # by digest: the job of this run that stands for it
        self._everywhere: dict[str, _Job] = {}  # by text: those that cover any other trigger
        self.written: list[str] = []

    def place(self, readings: Sequence[Reading], *, again: bool, step: Step) -> None:
        """Write the entries. With `again`, also those that were since edited or removed."""
        # A document that several rules include is read once for each of their triggers.
        by_file: dict[str, tuple[Reading, list[_Job]]] = {}
        for reading in readings:
            _, own = by_file.setdefault(reading.source.identity, (reading, []))
            own += self._distinct(_jobs(reading))
        jobs = [job for file in by_file.values() for job in self._changed(*file, again)]
        # When the budget is short it goes to files that no host loads by itself, then to those
        # that asked to be always on, then to short ones.
        sizes = {id(each): sum(len(passage.text) for passage in each.passages) for each in readings}
        jobs.sort(
            key=lambda j: (j.reading.is_loaded, j.passage.activation.implied, sizes[id(j.reading)])
        )
        for reading in readings:
            self._note_size(reading)
        try:
            for job in jobs:
                self._place(job)
                step()
        finally:
            if not self._dry_run:
                self._ledger.save()

    def _note_size(self, reading: Reading) -> None:
        size = sum(len(passage.text) for passage in reading.passages if passage.activation.when)
        if size > self._settings.max_chars:
            reading.report.note(
                f"Its trigger brings {size:,} characters into a session, a block at a time. "
                "Consider removing the entries that the model does not need."
            )

    def _distinct(self, jobs: Sequence[_Job]) -> list[_Job]:
        distinct = []
        for job in jobs:
            text, place = fingerprint(job.passage.text.split()), job.reading.source.place
            is_original = place is not None and place.format.is_generator_source
            first = self._first.setdefault(job.digest, job)
            if not is_original:
                first = self._everywhere.get(text, first)
            if first is not job:
                job.account("skipped", f"a copy of text in {first.reading.source.name}")
                continue
            distinct.append(job)
            if is_original or job.passage.activation.always:
                self._everywhere[text] = job
        return distinct

    def _changed(self, reading: Reading, jobs: Sequence[_Job], again: bool) -> list[_Job]:
        """Return the jobs that are new or changed since the last import."""
        known, source = self._ledger.passages, reading.source.identity
        stale = {
            digest: imported
            for digest, imported in known.items()
            if imported.source == source and digest not in self._first
        }
        changed = []
        for job in jobs:
            if job.digest in known and not again:
                self._keep(job, known[job.digest])
                continue
            key = fingerprint(job.passage.key)
            digest = next((digest for digest, old in stale.items() if old.key == key), "")
            if (old := stale.pop(digest, None)) and self._ledger.is_untouched(old):
                self._retire(job, known.pop(digest))
            elif old and not again:
                job.account("skipped", "changed in both places", self._ids(old))
                reading.report.note(
                    f"The source of {self._ids(old)[0]} has changed, but so has the entry, and "
                    "yours was kept. `--again` adds the new text beside it."
                )
                continue
            changed.append(job)
        self._detach(reading, stale)
        return changed

    def _detach(self, reading: Reading, gone: Mapping[str, LedgerRow]) -> None:
        """Detach the entries whose text has left its source. They are the team's own now."""
        self._ledger.passages |= {digest: replace(old, source="") for digest, old in gone.items()}
        if kept := [name for old in gone.values() for name in old.entries if name in self._entries]:
            reading.report.note(f"No longer in this file, and kept: {', '.join(kept)}.")

    def _keep(self, job: _Job, imported: LedgerRow) -> None:
        if self._entries.keys() >= imported.entries.keys():
            job.account("unchanged", "imported before", self._ids(imported))
        else:
            job.account("unchanged", "imported before, and since moved or removed (see --again)")

    def _retire(self, job: _Job, old: LedgerRow) -> None:
        job.replaces = old
        self._rules[:] = [rule for rule in self._rules if rule.id not in self._ids(old)]
        for name in old.entries:
            self._entries.pop(name, None)
            job.name = re.sub(r"-part-\d+$", "", name.partition("/")[2])

    def _place(self, job: _Job) -> None:
        limit = self._settings.max_item_chars - len(job.body("").text)
        texts = parts.split(job.passage.text, limit)
        if job.replaces and not self._dry_run:
            self._ledger.delete_files(job.replaces)
        if names := self._existing(job, [job.passage.text]) or self._existing(job, texts):
            job.account("unchanged", "already an entry", [self._id(name) for name in names])
            return
        bodies = self._bodies(job, texts)
        try:
            names = [
                self._write(job, body, part, len(bodies)) for part, body in enumerate(bodies, 1)
            ]
        except ElfError as error:
            job.account("skipped", str(error))
            job.reading.report.fail(job.passage.lines[0], str(error))
            return
        files = {name: self._ledger.file_fingerprint(name) for name in names}
        imported = LedgerRow(job.reading.source.identity, fingerprint(job.passage.key), files)
        self._ledger.passages[job.digest] = imported
        reason = "updated from its source" if job.replaces else ""
        if job.passage.activation.always and isinstance(bodies[-1], Memory):
            reason = "over the golden-rule budget, so a memory"
            job.reading.report.note(
                f"Golden rules share a budget of {self._settings.max_chars:,} characters "
                "(`max_chars`). What did not fit became memories, recalled by relevance."
            )
        job.account("imported", reason, self._ids(imported))

    def _existing(self, job: _Job, texts: Sequence[str]) -> list[str]:
        """Return the entries that hold these texts, or nothing if any text is new."""
        by_digest = {digest: name for name, digest in self._entries.items()}
        names = [
            by_digest.get(_digest(job.body(text)))
            or by_digest.get(_digest(job.body(text, demoted=True)))
            for text in texts
        ]
        return [name for name in names if name] if all(names) else []

    def _bodies(self, job: _Job, texts: Sequence[str]) -> list[Body]:
        """Build the entries. A golden rule stays whole if it fits: injection never cuts one."""
        whole = job.body(job.passage.text)
        if isinstance(whole, Rule) and self._reserve_budget(whole):
            return [whole]
        # Of a text that no budget could hold, the beginning is better than nothing.
        has_room = len(whole.text) > self._settings.max_chars
        bodies: list[Body] = []
        for text in texts:
            body = job.body(text)
            has_room = has_room and isinstance(body, Rule) and self._reserve_budget(body)
            bodies.append(job.body(text, demoted=not has_room))
        return bodies

    def _reserve_budget(self, rule: Rule) -> bool:
        rules = [*self._rules, Entry(name="", body=rule)]
        if fits := not fit_rules(rules, self._settings.max_chars)[1]:
            self._rules[:] = rules
        return fits

    def _write(self, job: _Job, body: Body, part: int, total: int) -> str:
        wanted = f"{Kind.of(body).folder}/{job.name}"
        wanted += f"-part-{part:0{len(str(total))}}" if total > 1 else ""
        name = next(name for name in numbered(wanted) if name not in self._entries)
        if not self._dry_run:
            comment = _comment(job, f", part {part} of {total}" if total > 1 else "")
            name = add_entry(
                self._workspace, body, name=name, origin=self._origin, comment=comment
            ).name
        self._entries[name] = _digest(body)
        self.written.append(self._id(name))
        return name

    def _ids(self, imported: LedgerRow) -> list[str]:
        return [self._id(name) for name in imported.entries]

    def _id(self, name: str) -> str:
        return full_id(self._origin, name)


def _jobs(reading: Reading) -> list[_Job]:
    stem, total = _stem(reading.source), len(reading.passages)
    if total == 1:
        return [_Job(reading, reading.passages[0], stem)]
    # Numbers keep a document's order in the system prompt.
    width = max(2, len(str(total)))
    return [
        _Job(reading, passage, f"{stem}/{number:0{width}}-{slug(passage.title or 'intro')}")
        for number, passage in enumerate(reading.passages, 1)
    ]


def _stem(source: InputFile) -> str:
    place, path = source.place, source.path
    if place and place.format.content == "database":
        return place.format.name
    name = path.parent.name if path.stem == "RULE" else path.name
    name = re.sub(r"(\.instructions)?\.(mdc?|markdown|txt)$", "", name, flags=re.I)
    return slug(f"{source.folder} {name}")


def _digest(body: Body) -> str:
    """Return a fingerprint that is equal for the same words under the same trigger."""
    when = to_data(body).get("when") if isinstance(body, Heuristic) else None
    return fingerprint(Kind.of(body), body.text.split(), when)


def _comment(job: _Job, part: str) -> str:
    unit, first, last = job.reading.report.unit, min(job.passage.lines), max(job.passage.lines)
    where = f"{unit} {first}" if first == last else f"{unit}s {first}-{last}"
    origin = f"Imported from {job.reading.source.name}, {where}{part}."
    return without_invisible(f"{origin}\n{job.passage.activation.description}".strip())
