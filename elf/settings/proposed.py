"""Keep a config.yaml in force while `elf propose` has it on a branch."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from elf.git.proposed import ProposedFile, find_proposal
from elf.git.trees import Blob, Versions
from elf.model.errors import ElfError
from elf.syntax.yaml.reader import read_yaml
from elf.workspace.config_files import PROJECT_ELF_CONFIGS
from elf.workspace.project import Workspace
from elf.workspace.proposals import proposals


def proposed_configs(workspace: Workspace) -> dict[str, bytes]:
    """Return the newest unmerged config.yaml, by path, unless the work tree's has been edited."""
    found: dict[str, bytes] = {}
    with suppress(ElfError, OSError):  # the overlay of entries meets the same error, and reports it
        for proposal in proposals(workspace):
            files = find_proposal(workspace, proposal, None)[1]
            for name in PROJECT_ELF_CONFIGS:
                if file := files.get(workspace.in_repository(name)):
                    file = rebase_by_key(file)
                    if not file.landed and _is_unedited(file, workspace.root / name):
                        found[name] = file.change.new.read() if file.change.new else b""
    return found


def rebase_by_key(file: ProposedFile) -> ProposedFile:
    """Rebase a proposed YAML mapping on the main line's, if the two changed different keys."""
    if not (file.landed and file.latest and file.change.new):
        return file
    old, new, latest, *landed = map(_keys, (*file.change, file.latest, *file.landed))
    if old is None or new is None or latest is None:
        return file
    changed = [key for key in old | new if old.get(key) != new.get(key)]
    if not changed or any(
        version is None or version.get(key) != old.get(key) for version in landed for key in changed
    ):
        return file
    both = {key: value for key, value in latest.items() if key not in changed}
    both |= {key: new[key] for key in changed if key in new}
    text = json.dumps(both, ensure_ascii=False, indent=2)  # JSON is YAML
    return replace(file, change=Versions(file.latest, Blob.of(text.encode())), landed=frozenset())


def _keys(blob: Blob | None) -> dict[str, Any] | None:
    """Parse config.yaml or a file with one entry. Return None for a list or a broken file."""
    if blob is None:
        return {}
    document = read_yaml(blob.read(), "")
    return document.data if isinstance(document.content, dict) and not document.problems else None


def _is_unedited(file: ProposedFile, path: Path) -> bool:
    if not path.is_file():
        return file.restored is None
    data = path.read_bytes()
    return any(blob.has_text(data) for blob in (file.change.old, file.restored) if blob)
