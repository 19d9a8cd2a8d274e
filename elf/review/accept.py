"""Accept or reject drafts. Accepting is the only way from the journal into the work tree."""

from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache
from typing import Any

from elf.compiler.catalog import Catalog
from elf.compiler.naming import names_in, numbered
from elf.compiler.parse import parse_entries
from elf.compiler.schemas import modeline
from elf.compiler.writer import body_from, default_name
from elf.learning.drafts.queue import Draft, draft_id, pending_drafts
from elf.learning.search import index_learnings
from elf.model.entries import PROJECT, Body, Entry, Kind, Rewrite
from elf.model.errors import ElfError, UsageError
from elf.model.text import map_texts
from elf.privacy.identity import anonymous
from elf.privacy.invisible import without_invisible
from elf.review.editing import create
from elf.store.drafts import Drafts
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
        if not (drafts := pending_drafts(self._learnings, self._workspace.root)):
            return []
        with nullcontext(catalog) if catalog else Catalog(self._workspace) as opened:
            on_file = {id for entry in opened.entries() for id in _draft_ids(entry.body)}
        return [draft for draft in drafts if draft_id(draft.body) not in on_file]

    def find(self, id: str) -> Draft:
        drafts = pending_drafts(self._learnings, self._workspace.root)
        if found := next((draft for draft in drafts if draft.id == id), None):
            return found
        raise ElfError(f"No draft {id} is waiting. `elf review` shows those that are.")

    def accept(self, draft: Draft, edited: str | None = None) -> Entry[Body]:
        """Write the draft, or the person's `edited` YAML of it, as one new file.

        Nothing is written that would fail `elf check`, alone or beside the other entries.
        """
        kind = Kind.of(draft.body)
        body = _visible(draft.body) if edited is None else self._read_edit(kind, edited)
        entry = self._write(body, edited or to_yaml(body))
        with self._learnings.journal.transaction():
            self._verdicts.decide(draft.id, "accepted")
            self._learnings.settle(draft.learnings, entry.id)
        index_learnings(self._learnings, batches=1)
        return entry

    def reject(self, draft: Draft) -> None:
        self._verdicts.decide(draft.id, "rejected")
        self._learnings.journal.require_on_disk()

    def _write(self, body: Body, text: str) -> Entry[Body]:
        kind, root, wanted = Kind.of(body), self._workspace.entries, default_name(body)
        taken = names_in(root / kind.folder)
        name = next(name for name in numbered(wanted) if name not in taken)
        notes = "".join(f"# {note}\n" for note in modeline(root, root / kind.folder / name, kind))
        with Catalog(self._workspace) as catalog:
            return create(catalog, kind, notes + text.removeprefix("\ufeff"), name=name).entries[0]

    def _read_edit(self, kind: Kind, text: str) -> Body:
        root = self._workspace.root
        for number, line in enumerate(text.splitlines(), 1):
            if anonymous(line, root) != line:
                raise UsageError(
                    f"draft:{number}: This holds a home path, a host name or a secret."
                )
        data, name = text.encode(errors="replace"), f"{kind.folder}/draft.yaml"
        parsed = parse_entries(data, name=name, origin=PROJECT, file="draft")
        errors = [str(problem) for problem in parsed.problems if problem.severity == "error"]
        if errors or len(parsed.entries) != 1:
            raise UsageError("\n".join(errors) or f"A draft is exactly one {kind}.")
        return parsed.entries[0].body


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


def _visible(body: Body) -> Body:
    """Remove invisible characters, which a draft may have taken from a tool's output."""
    return body_from(Kind.of(body), map_texts(to_data(body), without_invisible))


@lru_cache(maxsize=1 << 15)
def _draft_ids(body: Body) -> list[str]:
    if isinstance(body, Rewrite):
        return [draft_id(replace(body, from_=(words,))) for words in body.from_]
    return [draft_id(body)]
