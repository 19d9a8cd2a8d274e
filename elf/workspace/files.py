"""Write files safely, and find those that ship with ELF."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
BUILTIN_ENTRIES = PACKAGE / "builtin"
IN_WHEEL = PACKAGE / "_bundled"  # a checkout has no such folder


def bundled(name: str) -> Path:
    """Locate `templates`, `schemas` or `examples`: in the wheel, or beside a checkout's package."""
    return IN_WHEEL / name if (IN_WHEEL / name).exists() else PACKAGE.parent / name


def private_folder(folder: Path) -> Path:
    """Create `folder` and its missing parents so that only the owner can read them."""
    if not folder.is_dir():
        private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def private_file(path: Path) -> Path:
    """Create `path`, if it is missing, so that only the owner can read it."""
    # Closing any descriptor of a file drops this process's SQLite locks on it, so never reopen.
    if not path.exists():
        private_folder(path.parent)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    return path


def write_atomically(path: Path, data: bytes, *, mode: int = 0o666) -> None:
    """Replace a file's content in one step. An existing file keeps its permissions."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
