"""Record what was imported, and tell which of those entries a person has since changed."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, replace
from itertools import chain, takewhile
from pathlib import Path

from elf.compiler.confinement import confined
from elf.compiler.entry_file import EntryFile
from elf.compiler.tree import folder_of
from elf.exchange.imported import LEDGER, LedgerRow, RowState, read_ledger, source_path
from elf.git.worktree import project_files
from elf.model.entries import Body, Entry, Kind, Memory
from elf.syntax.encoding import decode
from elf.syntax.yaml.writer import to_data, to_yaml
from elf.workspace.files import write_atomically
from elf.workspace.project import Workspace

_REQUIRED = ("source", "key", "entries")


def fingerprint(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def body_fingerprint(body: Body) -> str:
    """Fingerprint what an entry says. Cues only help to find it, so adding some is no edit."""
    return fingerprint(Kind.of(body), to_data(body) | {"cues": None})


def left_out_of_checkout(workspace: Workspace, paths: Iterable[Path]) -> set[Path]:
    """Return those of `paths` that git has and a sparse checkout omits. They were not deleted."""
    absent = {path for path in paths if not os.path.lexists(path)}
    if not (absent and workspace.checkout):
        return set()
    return absent.intersection(workspace.root / name for name in project_files(workspace))


class Ledger:
    """The import ledger. It is committed beside the entries, so it holds for the whole team."""

    def __init__(
        self, workspace: Workspace, origin: str, compiled: Iterable[Entry[Body]] = ()
    ) -> None:
        """Read the ledger. Entries among `compiled` need not be parsed again."""
        self.workspace = workspace
        self.origin = origin
        self.folder = folder_of(workspace, origin)
        self.rows = read_ledger(self.folder / LEDGER, workspace.shown(self.folder / LEDGER))
        self._saved = dict(self.rows)
        self._entries: dict[str, Entry[Body] | None] = {
            entry.name: entry for entry in compiled if entry.origin == origin and not entry.via
        }
        for digest, row in self.rows.items():
            if not row.source:  # the entry's own comment still names it
                source = next((entry.imported_from for entry in self.entries_of(row)), "")
                self.rows[digest] = replace(row, source=source, state=RowState.LEFTOVER)

    def file(self, name: str) -> EntryFile:
        return EntryFile(self.workspace, self.origin, self.folder / f"{name}.yaml")

    def path_of(self, source: str) -> Path | None:
        return source_path(self.workspace.root, self.origin, source)

    def absent_sources(self, row: LedgerRow) -> set[Path]:
        """Return which of the row's source, and the file that included it, are not on disk."""
        paths = filter(None, map(self.path_of, (row.source, row.root)))
        return {path for path in paths if not os.path.isfile(path)}

    def entry(self, name: str) -> Entry[Body] | None:
        """Return the entry as its file has it now, or None if that is gone or broken."""
        if name not in self._entries:
            file = self.file(name)
            entries = file.parse().entries if file.path.is_file() else ()
            self._entries[name] = entries[0] if len(entries) == 1 else None
        return self._entries[name]

    def entries_of(self, row: LedgerRow) -> list[Entry[Body]]:
        return [entry for name in row.entries if (entry := self.entry(name))]

    def present(self, row: LedgerRow) -> list[str]:
        """Return the names of the row's entries that still have their files."""
        return [name for name in row.entries if self.file(name).path.is_file()]

    def untouched(self, row: LedgerRow) -> list[str]:
        """Return the names of the row's entries that still say what the import wrote."""
        return [name for name in self.present(row) if self._is_untouched(row, name)]

    def edited(self, row: LedgerRow) -> list[str]:
        if (
            row.state is RowState.UNFINISHED
        ):  # a file that differs is the one that was to be replaced
            return []
        return [name for name in self.present(row) if not self._is_untouched(row, name)]

    def note_deleted_sources(self) -> None:
        """Let go of the sources that were deleted whole, so that a new file may take the name."""
        absent = {
            digest: self.absent_sources(row)
            for digest, row in self.rows.items()
            if row.state not in (RowState.DETACHED, RowState.MOVED_IN)
        }
        left_out = left_out_of_checkout(self.workspace, chain(*absent.values()))
        for digest, paths in absent.items():
            if paths - left_out:
                self.rows[digest] = replace(self.rows[digest], state=RowState.MOVED_IN)

    def reattach(self, sources: Collection[str]) -> None:
        """Undo `detach`. What left these files meanwhile is removed only by `--prune`."""
        for digest, row in self.rows.items():
            if row.state is RowState.DETACHED and row.root in sources:
                self.rows[digest] = replace(row, state=RowState.OLDER)

    def detach(self, sources: Collection[str]) -> list[str]:
        """Stop entries following these files. Return the files that this changed anything for."""
        changed = set()
        for digest, row in self.rows.items():
            if row.root in sources and row.state not in (RowState.DETACHED, RowState.MOVED_IN):
                self.rows[digest] = replace(row, state=RowState.DETACHED)
                changed.add(row.source)
        return sorted(changed - {""})

    def save(self, rows: Mapping[str, LedgerRow] | None = None) -> None:
        """Write the ledger, or these rows in its place."""
        rows = dict(self.rows if rows is None else rows)
        if rows == self._saved:
            return
        # One line for each passage, grouped by source, so that two branches' imports merge.
        ordered = sorted(rows.items(), key=lambda item: (item[1].source, item[0]))
        lines = (f"  {json.dumps(digest)}: {_as_json(row)}" for digest, row in ordered)
        path = confined(self.workspace, self.origin, self.folder / LEDGER)
        write_atomically(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())
        self._saved = rows

    def _is_untouched(self, row: LedgerRow, name: str) -> bool:
        if (entry := self.entry(name)) is None:
            return False
        if name in row.bodies:
            return body_fingerprint(entry.body) == row.bodies[name]
        # An older row knows only the file's text, which had at most one cue.
        texts = [decode(self.file(name).path.read_bytes())]
        if isinstance(body := entry.body, Memory):
            head = "".join(takewhile(lambda line: line[0] == "#", texts[0].splitlines(True)))
            texts += [head + to_yaml(replace(body, cues=body.cues[:count])) for count in (0, 1)]
        return row.entries[name] in map(fingerprint, texts)


def _as_json(row: LedgerRow) -> str:
    return json.dumps({key: each for key, each in asdict(row).items() if each or key in _REQUIRED})
