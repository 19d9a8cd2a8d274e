"""Where Claude Code's settings are, and the commands that they deny."""

import json
import os
import re
from pathlib import Path

TEAM_SETTINGS = ".claude/settings.json"
_BASH_RULE = re.compile(r"Bash(?:\((.*)\))?", re.S)


def settings_files(root: Path) -> tuple[Path, Path, Path]:
    """Return the person's global settings, the team's, and the person's for this project."""
    own = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    team = root / TEAM_SETTINGS
    return own / team.name, team, team.with_name("settings.local.json")


def denied_commands(root: Path) -> list[str]:
    """Return the commands that `permissions.deny` forbids, as globs."""
    rules = (rule for file in settings_files(root) for rule in _deny_rules(file))
    found = (_BASH_RULE.fullmatch(rule) for rule in rules)
    return [re.sub(r":\*$", " *", rule[1] or "*") for rule in found if rule]


def _deny_rules(file: Path) -> list[str]:
    try:
        return [str(rule) for rule in json.loads(file.read_bytes())["permissions"]["deny"]]
    except (OSError, ValueError, LookupError, TypeError):
        return []  # Claude Code finds no rule in such a file either
