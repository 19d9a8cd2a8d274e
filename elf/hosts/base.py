"""The contract that each host meets. Every hook imports this, so setup's half is in `wiring`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.hosts.wiring import Wiring

Json = dict[str, Any]
_READ_LIMIT = 1 << 20


class Host:
    """What the runtime needs to know of a host. The defaults describe an unknown one."""

    max_chars: int | None = None  # the longest text that it passes on to the model
    # A command that its settings restrict is never rewritten. Should ELF block it and name the
    # team's spelling, or leave it to the host?
    blocks_restricted_rewrites = False

    def __init__(self, name: str) -> None:
        self.name = name  # as the host gave it: "opencode-2"

    def instruction_files(self, workspace: Workspace, read: Sequence[str]) -> list[Path]:
        """Return the files that it loads by itself, if they exist, once the agent read `read`."""
        return []

    def denied_commands(self, root: Path) -> list[str]:
        """Return globs for the commands that its own settings restrict, so none is rewritten."""
        return []

    def truncate(self, text: str) -> str:
        """Cut `text` to `max_chars`, measured as JavaScript does: an emoji counts twice."""
        units = text.encode("utf-16-le", "replace")
        if self.max_chars is None or len(units) <= 2 * self.max_chars:
            return text
        return units[: 2 * (self.max_chars - 1)].decode("utf-16-le", "ignore") + "…"


class SupportedHost(Host, ABC):
    """A host that `elf init` can set up."""

    @abstractmethod
    def wiring(self) -> "Wiring":
        """Import and return the code that reads and edits the host's config files."""


def instruction_folders(workspace: Workspace, read: Sequence[str]) -> list[Path]:
    """Return each folder from the top of the checkout down to the files in `read`."""
    root = workspace.root
    above = root.parents[: len(root.parts) - len(workspace.top.parts)]
    below = (root / parent for path in read for parent in PurePosixPath(path).parents)
    return list(dict.fromkeys([*above, root, *below]))


def read_as_host(path: Path) -> str:
    """Return a file's text as a host sees it, which is always as UTF-8, or "" if it has none."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_READ_LIMIT).decode("utf-8-sig", errors="replace")
    return ""
