"""What the exports share: their result, the mark on their pages, and the link check."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from elf.model.errors import ElfError

PAGE_MARK = "generator: elf export"


@dataclass(frozen=True)
class Exported:
    output: str
    items: int  # rules, memories, or lines of a backup
    changed: tuple[str, ...]  # the files that were written or deleted, or that would be


def is_exported(lines: Sequence[str]) -> bool:
    return list(lines[:2]) == ["---", PAGE_MARK]


def refuse_link(path: Path, shown: str) -> None:
    """Raise for a link: it can lead anywhere, and an atomic write would replace it."""
    if path.is_symlink():
        raise ElfError(
            f"{shown} is a link to {path.readlink()}, and ELF never writes through a link. "
            "Name the real place with --output."
        )
