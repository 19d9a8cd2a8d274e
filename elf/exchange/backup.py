"""Write and restore a backup: JSON lines of a header, files, journal rows and an end."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from elf.compiler.confinement import confined
from elf.compiler.tree import folder_of
from elf.exchange.exported import Exported, refuse_link
from elf.exchange.formats.backup import HEADER
from elf.exchange.imported import LEDGER
from elf.exchange.reading import Reading
from elf.exchange.recording import batches
from elf.exchange.report import Fate, ImportReport, Step
from elf.model.entries import GLOBAL, PROJECT, Kind, full_id
from elf.model.errors import ElfError
from elf.store.backup import JournalBackup
from elf.store.database import StoreError
from elf.store.journal import Journal
from elf.store.opening import read_journal
from elf.workspace.config_files import ELF_CONFIGS
from elf.workspace.files import write_atomically
from elf.workspace.project import Workspace
from elf.workspace.stamps import is_entry_file, walk

_UNSAFE_SEGMENT = re.compile(r"\A[. ]*\Z|[\x00-\x1f\\\ud800-\udfff]")
_PRESENT = Fate("unchanged", "here already")
_TEMPLATE = re.compile(r"templates/[\w-]+\.j2")


def backup_lines(workspace: Workspace) -> Iterator[str]:
    """Yield the backup. The same state gives the same lines, wherever the project lies."""
    total = 0
    for item in chain([HEADER], _files(workspace), _rows(workspace)):
        total += 1
        yield json.dumps(item)
    yield json.dumps({"type": "end", "lines": total + 1})


def write_backup(workspace: Workspace, path: Path) -> Exported:
    """Write the backup so that only its owner can read it, since it holds the journal."""
    shown, lines = workspace.shown(path), list(backup_lines(workspace))
    refuse_link(path, shown)
    if path.is_file():
        path.chmod(0o600)
    write_atomically(path, "".join(f"{line}\n" for line in lines).encode(), mode=0o600)
    return Exported(shown, len(lines), (shown,))


def _files(workspace: Workspace) -> Iterator[dict[str, Any]]:
    for origin in (PROJECT, GLOBAL):
        folder = folder_of(workspace, origin)
        names = [name for name, _ in walk(folder, (kind.folder for kind in Kind))]  # folders too
        templates = (f"templates/{path.name}" for path in folder.glob("templates/*.j2"))
        names += [*ELF_CONFIGS, LEDGER, *templates]
        for name in sorted(name for name in names if (folder / name).is_file()):
            if origin == PROJECT and workspace.leads_outside(folder / name):
                continue  # no entry, since the compiler refuses it too
            # Bytes that are not UTF-8 travel as lone surrogates, so every file comes back exactly.
            text = (folder / name).read_bytes().decode(errors="surrogateescape")
            yield {"type": "file", "origin": origin, "name": name, "text": text}


def _rows(workspace: Workspace) -> Iterator[dict[str, Any]]:
    if workspace.home.journal.exists():
        with read_journal(workspace) as journal:
            for table, values in JournalBackup(journal, workspace.key).rows():
                yield {"type": "row", "table": table, "values": values}


def restore(
    workspace: Workspace, journal: Journal, reading: Reading, whole: ImportReport, step: Step
) -> None:
    """Add the files and rows that are missing, and never replace one."""
    tables = JournalBackup(journal, workspace.key)

    def restore_line(line: int, item: Mapping[str, Any], is_row: bool) -> None:
        try:
            fate = _add_row(tables, item, whole) if is_row else _add_file(workspace, item, whole)
            reading.report.account([line], *fate)
        except StoreError:
            raise
        except (ElfError, OSError, UnicodeError) as error:
            reading.report.fail(line, str(error))
        step()

    for is_row, items in groupby(reading.backed_up, lambda item: item[1].get("type") == "row"):
        for batch in batches(list(items)):
            with journal.transaction() if is_row else nullcontext():
                for line, item in batch:
                    restore_line(line, item, is_row)


def _add_file(workspace: Workspace, item: Mapping[str, Any], whole: ImportReport) -> Fate:
    origin, name, text = item.get("origin"), item.get("name"), item.get("text")
    if origin not in (PROJECT, GLOBAL) or not (isinstance(name, str) and isinstance(text, str)):
        raise ElfError("it is neither a file nor a row of the journal")
    is_entry = Kind.of_name(name) and "/" in name and is_entry_file(name)
    is_known = is_entry or name in (*ELF_CONFIGS, LEDGER) or _TEMPLATE.fullmatch(name)
    if not is_known or any(map(_UNSAFE_SEGMENT.search, name.split("/"))):
        raise ElfError(f"{name!r} is not the name of one of ELF's files")
    path: Path = confined(workspace, origin, folder_of(workspace, origin) / name)
    data = text.encode(errors="surrogateescape")
    ids = [full_id(origin, name.rpartition(".")[0])] if is_entry else []
    if not path.exists():
        if not whole.dry_run:
            write_atomically(path, data)
        whole.entries += ids
        return Fate("imported", "restored", tuple(ids))
    if path.read_bytes().splitlines() != data.splitlines():
        shown = workspace.shown(path)
        raise ElfError(f"{shown} differs from the backup's, and was kept. Move it away to restore")
    return _PRESENT


def _add_row(tables: JournalBackup, item: Mapping[str, Any], whole: ImportReport) -> Fate:
    if not isinstance(values := item.get("values"), dict):
        raise ElfError("the row has no values")
    result = tables.restore(str(item.get("table")), values, dry_run=whole.dry_run)
    whole.records += result == "added"
    added = Fate("imported", "restored to the journal")
    kept = Fate("skipped", "the journal has its own version, which was kept")
    return {"added": added, "present": _PRESENT}.get(result, kept)
