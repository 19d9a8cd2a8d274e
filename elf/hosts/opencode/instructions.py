"""The instruction files that OpenCode loads by itself."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from elf.hosts.instructions import instruction_folders, read_text
from elf.model.errors import ElfError
from elf.workspace.config_files import PROJECT_OPENCODE_CONFIGS
from elf.workspace.home import opencode_config_folder
from elf.workspace.project import Workspace
from elf.workspace.stamps import stamp

_RULES_PLUGIN = "opencode-rules"
_NO_FALLBACK = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")


def instruction_files(workspace: Workspace, read: Sequence[str], *, is_v2: bool) -> list[Path]:
    """Return each AGENTS.md, or on 1.x the CLAUDE.md in its place, and the configured files."""
    falls_back = not (is_v2 or any(map(os.environ.get, _NO_FALLBACK)))
    folders = [(folder, folder) for folder in instruction_folders(workspace, read)]
    found = []
    for folder, fallback in (*folders, (opencode_config_folder(), Path.home() / ".claude")):
        agents = folder / "AGENTS.md"
        found.append(
            fallback / "CLAUDE.md" if falls_back and not os.path.isfile(agents) else agents
        )
    stamps = tuple(stamp(f"{workspace.root}/{name}") for name in PROJECT_OPENCODE_CONFIGS)
    return [*found, *_configured(workspace.root, stamps)]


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
            config = Jsonc(read_text(root / name).encode(), name)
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
