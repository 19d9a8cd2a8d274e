"""Record what was imported, so that editing, moving or deleting an entry is final."""

import hashlib
import json
from dataclasses import asdict

from elf.compiler.confinement import confined
from elf.compiler.tree import folder_of
from elf.exchange.imported import LEDGER, LedgerRow, read_ledger
from elf.syntax.encoding import decode
from elf.workspace.files import write_atomically
from elf.workspace.project import Workspace


def fingerprint(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


class Ledger:
    """The import ledger. It is committed beside the entries, so it holds for the whole team."""

    def __init__(self, workspace: Workspace, origin: str) -> None:
        self._workspace = workspace
        self._origin = origin
        self._folder = folder_of(workspace, origin)
        self.passages = read_ledger(self._folder / LEDGER, workspace.shown(self._folder / LEDGER))
        self._saved = dict(self.passages)

    def file_fingerprint(self, name: str) -> str:
        path = self._folder / f"{name}.yaml"
        return fingerprint(decode(path.read_bytes())) if path.is_file() else ""

    def is_untouched(self, imported: LedgerRow) -> bool:
        return all(self.file_fingerprint(name) == was for name, was in imported.entries.items())

    def delete_files(self, imported: LedgerRow) -> None:
        for name in imported.entries:
            confined(self._workspace, self._origin, self._folder / f"{name}.yaml").unlink()

    def save(self) -> None:
        if self.passages == self._saved:
            return
        # One line for each passage, grouped by source, so that two branches' imports merge.
        ordered = sorted(self.passages.items(), key=lambda item: (item[1].source, item[0]))
        lines = (f'  "{digest}": {json.dumps(asdict(passage))}' for digest, passage in ordered)
        path = confined(self._workspace, self._origin, self._folder / LEDGER)
        write_atomically(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())
