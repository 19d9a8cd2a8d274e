"""Offer, accept and reject drafts. Only accepting leads from the journal into the work tree."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache
from typing import Any

from elf.compiler.catalog import Catalog
from elf.compiler.naming import names_in, numbered
from elf.compiler.parse import parse_entries
from elf.compiler.schemas import modeline
from elf.compiler.writer import body_from, default_name
from elf.learning.drafts.queue import Draft, draft_id, drafts_with, offer_draft
from elf.learning.fixes.known import ranked_ways
from elf.learning.search import index_learnings
from elf.model.entries import PROJECT, Body, Entry, Kind, Rewrite
from elf.model.errors import ElfError, Problem, UsageError
from elf.model.learnings import Learning
from elf.model.text import map_texts
from elf.privacy.identity import anonymous
from elf.privacy.invisible import without_invisible
from elf.review.check.examples import failed_examples
from elf.review.check.locating import located
from elf.review.check.text import text_problems
from elf.review.editing import create
from elf.store.drafts import Drafts, Verdict
from elf.store.journal import Journal
from elf.store.learnings import Learnings
from elf.syntax.yaml.writer import to_data, to_yaml
from elf.workspace.project import Workspace


class Review:
    def __init__(self, workspace: Workspace, journal: Journal) -> None:
        self._workspace = workspace
        self._learnings = Learnings(journal, workspace.key)
        self._verdicts = Drafts(journal, workspace.key)

    def drafts(self, catalog: Catalog | None = None) -> list[Draft]:
        """Return the pending drafts that no entry already covers."""
        if not (drafts := self._with(None)):
            return []
        with nullcontext(catalog) if catalog else Catalog(self._workspace) as opened:
            on_file = _by_draft_id(opened)
        return [draft for draft in drafts if draft_id(draft.body) not in on_file]

    def rejected(self) -> list[Draft]:
        return self._with("rejected")

    def find(self, id: str) -> Draft:
        if found := next((draft for draft in self._with(None) if draft.id == id), None):
            return found
        raise ElfError(f"No draft {id} is waiting. `elf review` shows those that are.")

    def checked(self, kind: Kind, text: str, catalog: Catalog) -> Entry[Body]:
        """Parse one entry and run its examples. Raise UsageError with each fault and its line."""
        entry, book, root = self._parse(kind, text), catalog.rulebook(), self._workspace.root
        faults = failed_examples(book, root, [entry])
        _refuse_errors(located(faults, root, {entry.file: text.encode(errors="replace")}))
        return entry

    def offer(self, body: Body, evidence: Sequence[str], catalog: Catalog) -> str:
        """Queue an entry, and return its draft's id. Raise ElfError if it would not be shown."""
        draft = Draft(draft_id(body), body, tuple(evidence))
        if entry := _by_draft_id(catalog).get(draft.id):
            raise ElfError(f"{entry.id} says this already.")
        with self._learnings.journal.transaction():
            verdicts = draft.verdicts_among(self._verdicts.verdicts())
            if "rejected" in verdicts.values():
                raise ElfError("This was rejected before. `elf review --rejected` shows it.")
            self._verdicts.withdraw(verdicts)  # it was accepted once, but no file holds it now
            offer_draft(self._learnings, body, *evidence)
        self._learnings.journal.require_on_disk()
        return draft.id

    def accept(self, draft: Draft, edited: str | None = None) -> Entry[Body]:
        """Write the draft, or the person's `edited` YAML of it, as one new file.

        Nothing is written that would fail `elf check`, alone or beside the other entries.
        """
        kind = Kind.of(draft.body)
        body = _visible(draft.body) if edited is None else self._parse(kind, edited).body
        entry = self._write(body, edited or to_yaml(body))
        with self._learnings.journal.transaction():
            self._verdicts.decide(draft.id, "accepted")
            self._learnings.settle(draft.learnings, entry.id)
        index_learnings(self._learnings, batches=1)
        return entry

    def reject(self, draft: Draft) -> None:
        with self._learnings.journal.transaction():
            for gist in draft.gists:  # the lesson may come to be drafted in other words
                self._verdicts.decide(f"{Kind.of(draft.body)}-{gist}", "rejected")
        self._learnings.journal.require_on_disk()

    def promote(self, learning: Learning) -> Draft:
        """Draft a learning now, even if that undoes a rejection. A failure gives its fix."""
        if ways := ranked_ways(self._learnings.fixes_of([learning.id])):
            learning = ways[0][0]
        if learning.entry:
            raise ElfError(f"{learning.id} has been accepted already, as {learning.entry}.")
        with self._learnings.journal.transaction():
            self._verdicts.promote(learning.id)
            drafts = (*self._with(None), *self.rejected())
            if not (
                draft := next((each for each in drafts if learning.id in each.learnings), None)
            ):
                raise ElfError(
                    f"{learning.id} makes no sound entry: it fails as often as it works, goes "
                    "round a check, or has been accepted in other words. `elf add` writes one."
                )
            self._verdicts.withdraw(draft.verdicts_among(self._verdicts.verdicts()))
        self._learnings.journal.require_on_disk()
        return draft

    def restore(self, id: str) -> None:
        """Undo a rejection, so that the draft waits again."""
        if not (draft := next((each for each in self.rejected() if each.id == id), None)):
            raise ElfError(f"No draft {id} was rejected. `elf review --rejected` shows those.")
        self._verdicts.withdraw(draft.verdicts_among(self._verdicts.verdicts()))
        self._learnings.journal.require_on_disk()

    def _with(self, verdict: Verdict | None) -> list[Draft]:
        return drafts_with(verdict, self._learnings, self._workspace.root)

    def _write(self, body: Body, text: str) -> Entry[Body]:
        kind, root, wanted = Kind.of(body), self._workspace.entries, default_name(body)
        taken = names_in(root / kind.folder)
        name = next(name for name in numbered(wanted) if name not in taken)
        notes = "".join(f"# {note}\n" for note in modeline(root, root / kind.folder / name, kind))
        with Catalog(self._workspace) as catalog:
            # An earlier try may have been killed between writing the file and storing the verdict.
            own = (
                entry for entry in catalog.entries() if entry.origin == PROJECT and not entry.via
            )
            if written := next((entry for entry in own if entry.body == body), None):
                return written
            return create(catalog, kind, notes + text.removeprefix("\ufeff"), name=name).entries[0]

    def _parse(self, kind: Kind, text: str) -> Entry[Body]:
        root = self._workspace.root
        for number, line in enumerate(text.splitlines(), 1):
            if anonymous(line, root) != line:
                raise UsageError(
                    f"draft:{number}: This holds a home path, a host name or a secret."
                )
        data, name = text.encode(errors="replace"), f"{kind.folder}/draft.yaml"
        parsed = parse_entries(data, name=name, origin=PROJECT, file="draft")
        _refuse_errors([*parsed.problems, *text_problems(text.removeprefix("\ufeff"), "draft")])
        if len(parsed.entries) != 1:
            raise UsageError(f"A draft is exactly one {kind}.")
        return parsed.entries[0]


def draft_json(draft: Draft) -> dict[str, Any]:
    """Return a draft as `--json` prints it."""
    return {
        "id": draft.id,
        "kind": Kind.of(draft.body),
        "entry": to_data(draft.body),
        "yaml": to_yaml(draft.body),
        "evidence": draft.evidence,
        "sightings": draft.sightings,
        "learnings": draft.learnings,
    }


def _refuse_errors(problems: Iterable[Problem]) -> None:
    if errors := [str(problem) for problem in problems if problem.severity == "error"]:
        raise UsageError("\n".join(errors))


def _by_draft_id(catalog: Catalog) -> dict[str, Entry[Body]]:
    return {id: entry for entry in catalog.entries() for id in _draft_ids(entry.body)}


def _visible(body: Body) -> Body:
    """Remove invisible characters, which a draft may have taken from a tool's output."""
    return body_from(Kind.of(body), map_texts(to_data(body), without_invisible))


@lru_cache(maxsize=1 << 15)
def _draft_ids(body: Body) -> list[str]:
    if isinstance(body, Rewrite):
        return [draft_id(replace(body, from_=(words,))) for words in body.from_]
    return [draft_id(body)]
