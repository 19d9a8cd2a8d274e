"""Where Claude Code's settings are, and the lists in them that matter to ELF."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from elf.hosts.base import read_as_host
from elf.model.regex import lazy_regex

TEAM_SETTINGS = ".claude/settings.json"
_SHELL_RULE = lazy_regex(r"(?:Bash|PowerShell)(?:\((.*)\))?", re.S)


def own_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def settings_files(root: Path) -> tuple[Path, Path, Path]:
    """Return the person's global settings, the team's, and the person's for this project."""
    team = root / TEAM_SETTINGS
    return own_folder() / team.name, team, team.with_name("settings.local.json")


def restricted_commands(root: Path) -> list[str]:
    """Return the commands that `permissions` denies or asks about, as globs."""
    # A catch-all `ask` needs no protection, since it asks about the new command as well.
    asked = [glob for glob in _shell_globs(root, "ask") if glob != "*"]
    return [*_shell_globs(root, "deny"), *asked]


def listed(root: Path, *keys: str) -> Iterator[str]:
    """Yield the items of the list at `keys` in each settings file, since Claude Code joins them."""
    for file in settings_files(root):
        with suppress(ValueError, LookupError, TypeError):  # Claude Code finds none there either
            value = json.loads(read_as_host(file))
            for key in keys:
                value = value[key]
            yield from map(str, value)


def _shell_globs(root: Path, effect: str) -> list[str]:
    rules = map(_SHELL_RULE.fullmatch, listed(root, "permissions", effect))
    return [re.sub(r":\*$", " *", rule[1] or "*") for rule in rules if rule]
