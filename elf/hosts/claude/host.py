"""Claude Code's capabilities, and the instruction files that it loads by itself."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from elf.hosts.base import HookHost, Json, instruction_folders, read_as_host
from elf.hosts.claude import answers, config, payloads
from elf.model.actions import Action
from elf.syntax import includes
from elf.workspace.paths import is_inside
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.hosts.wiring import Wiring


class ClaudeCode(HookHost):
    max_chars = 10_000  # it replaces any longer string with a file's path
    decisions = {Action.WARN: "allow", Action.BLOCK: "block"}  # noqa: RUF012
    handlers = answers.HANDLERS
    project_variable = "CLAUDE_PROJECT_DIR"

    def session_fields(self, payload: Json) -> Json:
        return payloads.session_fields(payload)

    def denied_commands(self, root: Path) -> list[str]:
        return config.denied_commands(root)

    def instruction_files(self, workspace: Workspace, read: Sequence[str]) -> list[Path]:
        found = [folder / "CLAUDE.md" for folder in instruction_folders(workspace, read)]
        found.append(workspace.root / "CLAUDE.local.md")
        for folder in (workspace.root / ".claude", Path.home() / ".claude"):
            rules = (folder / "rules").rglob("*.md")
            found.append(folder / "CLAUDE.md")
            found += [rule for rule in rules if read or not _is_path_scoped(rule)]
        latest = found
        for _ in range(includes.MAX_DEPTH):
            included = {path for file in latest for path in _included(file, workspace.top)}
            latest = list(included - {*found})
            found = found + latest
        return found

    def wiring(self) -> "Wiring":
        from elf.hosts.claude.wiring import ClaudeWiring

        return ClaudeWiring()


def _included(file: Path, top: Path) -> Iterator[Path]:
    for line in read_as_host(file).splitlines():
        for name in includes.includes_in(line):
            path = includes.locate(name, file, file.parent)
            if path and is_inside(path, top):
                yield path


def _is_path_scoped(rule: Path) -> bool:
    frontmatter = re.match(r"---.*?\n---", read_as_host(rule), re.S)
    return bool(frontmatter and re.search(r"^(paths|globs)\s*:", frontmatter[0], re.M))
