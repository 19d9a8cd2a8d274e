"""OpenCode's capabilities, and the instruction files that it loads by itself."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from elf.hosts.base import SupportedHost, instruction_folders, read_as_host
from elf.model.errors import ElfError
from elf.workspace.config_files import PROJECT_OPENCODE_CONFIGS
from elf.workspace.home import opencode_config_folder
from elf.workspace.project import Workspace
from elf.workspace.stamps import stamp

if TYPE_CHECKING:
    from elf.hosts.wiring import Wiring

_RULES_PLUGIN = "opencode-rules"
_NO_FALLBACK = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")


class OpenCode(SupportedHost):
    def denied_commands(self, root: Path) -> list[str]:
        from elf.hosts.opencode.config import denied_commands

        return denied_commands(root)

    def instruction_files(self, workspace: Workspace, read: Sequence[str]) -> list[Path]:
        """Return each AGENTS.md, or on 1.x the CLAUDE.md in its place, and the configured files."""
        falls_back = not (
            self.name.startswith("opencode-2") or any(map(os.environ.get, _NO_FALLBACK))
        )
        folders = [(folder, folder) for folder in instruction_folders(workspace, read)]
        found = []
        for folder, fallback in (*folders, (opencode_config_folder(), Path.home() / ".claude")):
            is_replaced = falls_back and not os.path.isfile(folder / "AGENTS.md")
            found.append(fallback / "CLAUDE.md" if is_replaced else folder / "AGENTS.md")
        stamps = tuple(stamp(f"{workspace.root}/{name}") for name in PROJECT_OPENCODE_CONFIGS)
        return [*found, *_configured(workspace.root, stamps)]

    def wiring(self) -> "Wiring":
        from elf.hosts.opencode.wiring import OpenCodeWiring

        return OpenCodeWiring()


@lru_cache(maxsize=4)
def _configured(root: Path, stamps: tuple[str, ...]) -> list[Path]:
    """Return the files that opencode.json loads, by `instructions` or by the rules plugin."""
    if not any(stamps):
        return []
    import glob

    from elf.syntax.jsonc import Jsonc

    patterns: list[str] = []
    for name in PROJECT_OPENCODE_CONFIGS:
        with suppress(ElfError):  # reading the settings reports a broken file
            config = Jsonc(read_as_host(root / name).encode(), name)
            patterns += _strings(config.get("instructions"))
            plugins = _strings([config.get("plugin"), config.get("plugins")])
            if any(plugin.partition("@")[0] == _RULES_PLUGIN for plugin in plugins):
                patterns += [".opencode/rules/**/*.md", ".opencode/rules/**/*.mdc"]
    names = (name for glob_ in patterns for name in glob.glob(glob_, root_dir=root, recursive=True))
    return [Path(os.path.normpath(root / name)) for name in names]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
