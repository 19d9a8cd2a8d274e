"""The person's own folders: global entries, caches and private data."""

import os
import sys
from pathlib import Path

from elf.model.frozen import frozen
from elf.workspace.paths import expanded


def opencode_config_folder() -> Path:
    """Return where OpenCode keeps its global configuration, on every platform."""
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"


@frozen()
class Home:
    entries: Path  # global entries and config.yaml
    cache: Path
    data: Path

    @classmethod
    def find(cls) -> "Home":
        if moved := os.environ.get("ELF_HOME"):
            return cls.under(expanded(moved).absolute())
        entries = opencode_config_folder() / "elf"
        if _has_default_linux_folders():  # where importing platformdirs is a tenth of a hook's time
            return cls(entries, Path.home() / ".cache/elf", Path.home() / ".local/share/elf")
        import platformdirs

        return cls(
            entries,
            platformdirs.user_cache_path("elf", appauthor=False),
            platformdirs.user_data_path("elf", appauthor=False),
        )

    @classmethod
    def under(cls, folder: Path) -> "Home":
        return cls(folder / "global", folder / "cache", folder / "data")

    @property
    def copies(self) -> Path:
        return self.data / "copies"

    @property
    def journal(self) -> Path:
        return self.data / "journal.db"

    @property
    def models(self) -> Path:
        return self.data / "models"

    @property
    def sources(self) -> Path:
        return self.data / "sources"

    @property
    def log(self) -> Path:
        return self.data / "elf.log"


def _has_default_linux_folders() -> bool:
    is_moved = "XDG_CACHE_HOME" in os.environ or "XDG_DATA_HOME" in os.environ
    return sys.platform == "linux" and os.path.isabs(os.environ.get("HOME", "")) and not is_moved
