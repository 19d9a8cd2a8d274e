"""Find the instruction files that Claude Code loads by itself."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from elf.hosts.base import instruction_folders, read_as_host
from elf.hosts.claude import config
from elf.hosts.instructions import with_includes
from elf.workspace.project import Workspace

_GUIDES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_FALLBACKS = ("AGENTS.md", ".claude/AGENTS.md")


def instruction_files(workspace: Workspace, read: Sequence[str]) -> list[Path]:
    """Return each CLAUDE.md, or each AGENTS.md in a project without one, and the rules files."""
    own, root = config.own_folder(), workspace.root
    own_guides = (own / "CLAUDE.md", Path.home() / ".claude/CLAUDE.md")
    upward = (folder / name for folder in (root, *root.parents) for name in _GUIDES)
    has_guide = any(os.path.isfile(path) for path in upward if path not in own_guides)
    found = [own / "CLAUDE.md"]
    for folder in instruction_folders(workspace, read):
        guides = [folder / name for name in _GUIDES]
        is_replaced = not (has_guide or any(map(os.path.isfile, guides)))
        found += [folder / name for name in _FALLBACKS] if is_replaced else guides
    for folder in (root / ".claude", own):
        rules = (folder / "rules").rglob("*.md")
        found += [rule for rule in rules if read or not _is_path_scoped(rule)]
    if excluded := list(config.listed(root, "claudeMdExcludes")):
        from wcmatch import glob  # slow to import, and few projects need it

        flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE
        found = [path for path in found if not glob.globmatch(path, excluded, flags=flags)]
    return with_includes(found, workspace.top)


def _is_path_scoped(rule: Path) -> bool:
    frontmatter = re.match(r"---.*?\n---", read_as_host(rule), re.S)
    return bool(frontmatter and re.search(r"^(paths|globs)\s*:", frontmatter[0], re.M))
