"""The shim's files: the copy that ships with ELF, and the state of an installed one."""

import re
from pathlib import Path

from elf.hosts.diagnosis import Diagnosis
from elf.workspace.changes import content
from elf.workspace.files import PACKAGE

SHIPPED_SHIM = PACKAGE / "hosts" / "opencode" / "plugin"
SHIM_FILES = ("index.js", "tui.js")
DEFAULT_TIMEOUT_MS = 5000  # as in index.js


def stale_shim_files(folder: Path) -> list[str]:
    """Return the files that differ from this ELF's. A teammate's newer shim is left alone."""
    if (_version(folder) or 0) > (_version(SHIPPED_SHIM) or 0):
        return []
    return [name for name in SHIM_FILES if _lines(folder / name) != _lines(SHIPPED_SHIM / name)]


def diagnose_shim(folder: Path, shown: str, *, is_global: bool) -> Diagnosis:
    advice = f"Run `elf init{' --global' if is_global else ''}`."
    if folder.name == "index.js":
        message = f"OpenCode 2 skips {shown}: it loads only a folder."
        return Diagnosis("shim", "warning", message, "Drop `/index.js` from the path.")
    version, shipped = _version(folder), _version(SHIPPED_SHIM) or 0
    if version is None:
        message = f"ELF's shim is missing from {shown}, and OpenCode will not say so."
        return Diagnosis("shim", "error", message, advice)
    message = f"The shim in {shown} is version {version}"
    if version > shipped:
        return Diagnosis("shim", "warning", f"{message}, newer than this ELF's.", "Upgrade ELF.")
    if stale_shim_files(folder):
        message += f", and differs from this ELF's version {shipped}."
        return Diagnosis("shim", "warning", message, advice)
    return Diagnosis("shim", "ok", f"{message}.")


def _version(folder: Path) -> int | None:
    found = re.match(rb".*\bshim (\d+)", content(folder / "index.js") or b"")
    return int(found[1]) if found else None


def _lines(file: Path) -> list[bytes]:
    return (content(file) or b"").splitlines()  # git may have changed the line endings
