"""Where Gemini CLI's files are, and what they say of instruction files and restricted commands."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from elf.hosts.base import read_as_host
from elf.model.errors import ElfError
from elf.model.regex import lazy_regex

TEAM_SETTINGS = ".gemini/settings.json"
_SHELL = "run_shell_command"
_SHELL_RULE = lazy_regex(rf"(?:{_SHELL}|ShellTool)\((.*)\)", re.S)
_ADMIN_POLICIES = {
    "darwin": "/Library/Application Support/GeminiCli/policies",
    "win32": "C:/ProgramData/gemini-cli/policies",
}.get(sys.platform, "/etc/gemini-cli/policies")


def own_folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def settings_files(root: Path) -> tuple[Path, Path]:
    """Return the person's global settings and the team's."""
    return own_folder() / "settings.json", root / TEAM_SETTINGS


def instruction_names(root: Path) -> list[str]:
    """Return the names of the instruction files that Gemini CLI looks for in each folder."""
    return [["GEMINI.md"], *_setting(root, "context", "fileName")][-1]


def restricted_commands(root: Path) -> list[str]:
    """Return globs for the commands that a setting or a policy denies or asks about."""
    lists = (*_setting(root, "tools", "exclude"), *_setting(root, "tools", "confirmationRequired"))
    rules = (_SHELL_RULE.fullmatch(rule) for each in lists for rule in each)
    folders = (own_folder() / "policies", root / ".gemini/policies", Path(_ADMIN_POLICIES))
    policies = (file for folder in folders for file in folder.glob("*.toml"))
    return [
        *(f"{rule[1]} *" for rule in rules if rule),
        *(glob for file in policies for glob in _restricted_by(file)),
    ]


def _restricted_by(policy: Path) -> Iterator[str]:
    import tomllib  # few people have a policy file

    with suppress(ValueError, AttributeError, TypeError):  # Gemini CLI skips such a file too
        for rule in tomllib.loads(read_as_host(policy)).get("rule", ()):
            is_for_shell = {_SHELL, "*"}.intersection(_texts(rule.get("toolName", _SHELL)))
            if rule.get("decision") == "allow" or rule.get("mcpName") or not is_for_shell:
                continue
            if "commandPrefix" in rule:
                yield from (f"{prefix.strip()} *" for prefix in _texts(rule["commandPrefix"]))
            # A regex may match any command. A catch-all question is put for the new one as well.
            elif rule.keys() & {"commandRegex", "argsPattern"} or rule.get("decision") == "deny":
                yield "*"


def _setting(root: Path, *keys: str) -> Iterator[list[str]]:
    """Yield a setting's texts from each file that has it, the team's last."""
    for file in settings_files(root):
        if keys[-1] in (text := read_as_host(file)):
            from elf.syntax.jsonc import Jsonc

            with suppress(ElfError):  # Gemini CLI reports a broken file
                if found := _texts(Jsonc(text.encode(), file.name).get(*keys)):
                    yield found


def _texts(value: Any) -> list[str]:
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]
