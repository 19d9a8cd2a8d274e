"""What a host gives the model by itself, so that ELF never delivers it a second time."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath

from elf.exchange.imported import LEDGER, entry_sources
from elf.hosts.contents import Contents
from elf.model.errors import ElfError
from elf.syntax import includes
from elf.workspace.config_files import PROJECT_OPENCODE_CONFIGS
from elf.workspace.home import opencode_config_folder
from elf.workspace.paths import is_absolute, is_inside
from elf.workspace.project import Workspace
from elf.workspace.stamps import stamp

_READ_LIMIT = 1 << 20
_RULES_PLUGIN = "opencode-rules"


class HostFiles:
    """The instruction files that `host` loads, with those that it adds on reading `read`.

    A host that has not said what it is counts as OpenCode 1.x.
    """

    def __init__(self, workspace: Workspace, host: str, read: Sequence[str] = ()) -> None:
        self._root = workspace.root
        self._top = workspace.top
        self._ledger = workspace.entries / LEDGER
        self._host = host
        self._read = tuple(path for path in read if not is_absolute(path))

    def hold(self, text: str, why: str = "") -> bool:
        return any(contents.hold(text, why) for contents in self._contents)

    def drift(self, delivered: Sequence[str]) -> str:
        """A notice, if entries that ELF delivers came from a loaded file that now differs."""
        sources = entry_sources(self._ledger) if delivered else {}
        ids = [id for id in delivered if id in sources and self._root / sources[id] in self.paths]
        if not ids:
            return ""
        files = ", ".join(sorted({sources[id] for id in ids}))
        return (
            f"ELF now delivers {', '.join(ids)}: the text is no longer the same in {files}. "
            "If the file was reworded, `elf import` brings the entries up to date."
        )

    @cached_property
    def paths(self) -> list[Path]:
        found = self._of_claude() if self._host.startswith("claude") else self._of_opencode()
        return [path for path in found if os.path.isfile(path)]

    @cached_property
    def _contents(self) -> list[Contents]:
        return [_contents_of(path, stamp(path)) for path in self.paths]

    def _of_opencode(self) -> list[Path]:
        falls_back = not (
            self._host.startswith("opencode-2")
            or os.environ.get("OPENCODE_DISABLE_CLAUDE_CODE")
            or os.environ.get("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")
        )
        own = (opencode_config_folder() / "AGENTS.md", Path.home() / ".claude/CLAUDE.md")
        found = [
            claude if falls_back and not os.path.isfile(agents) else agents
            for agents, claude in (*_by_folder(self._top, self._root, self._read), own)
        ]
        stamps = tuple(stamp(f"{self._root}/{name}") for name in PROJECT_OPENCODE_CONFIGS)
        return [*found, *_configured(self._root, stamps)]

    def _of_claude(self) -> list[Path]:
        found = [claude for _, claude in _by_folder(self._top, self._root, self._read)]
        found.append(self._root / "CLAUDE.local.md")
        for folder in (self._root / ".claude", Path.home() / ".claude"):
            rules = (folder / "rules").rglob("*.md")
            found.append(folder / "CLAUDE.md")
            found += [rule for rule in rules if self._read or not _is_for_paths(rule)]
        latest = found
        for _ in range(includes.MAX_DEPTH):
            latest = list({path for file in latest for path in self._included(file)} - {*found})
            found = found + latest
        return found

    def _included(self, file: Path) -> Iterator[Path]:
        for line in _text(file).splitlines():
            for name in includes.includes_in(line):
                path = includes.locate(name, file, file.parent)
                if path and is_inside(path, self._top):
                    yield path


@lru_cache(maxsize=16)
def _by_folder(top: Path, root: Path, read: tuple[str, ...]) -> list[tuple[Path, Path]]:
    """AGENTS.md and CLAUDE.md of each folder from the top of the checkout to the files read."""
    above = (folder for folder in root.parents if folder.is_relative_to(top))
    below = (root / parent for path in read for parent in PurePosixPath(path).parents)
    folders = dict.fromkeys([*above, root, *below])
    return [(folder / "AGENTS.md", folder / "CLAUDE.md") for folder in folders]


@lru_cache(maxsize=4)
def _configured(root: Path, stamps: tuple[str, ...]) -> list[Path]:
    """The files that opencode.json has loaded: by `instructions`, or by the rules plugin."""
    if not any(stamps):
        return []
    import glob

    from elf.syntax.jsonc import Jsonc

    patterns: list[str] = []
    for name in PROJECT_OPENCODE_CONFIGS:
        with suppress(ElfError):  # reading the settings reports a broken file
            config = Jsonc(_text(root / name).encode(), name)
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


def _is_for_paths(rule: Path) -> bool:
    frontmatter = re.match(r"---.*?\n---", _text(rule), re.S)
    return bool(frontmatter and re.search(r"^(paths|globs)\s*:", frontmatter[0], re.M))


def _text(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_READ_LIMIT).decode("utf-8-sig", errors="replace")
    return ""


@lru_cache(maxsize=256)
def _contents_of(path: Path, _stamp: str) -> Contents:
    return Contents(_text(path))
