"""Wire ELF into Claude Code, through its settings.json and .mcp.json."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from elf.hosts.claude.config import TEAM_SETTINGS, settings_files
from elf.hosts.hook_wiring import HookWiring, parsed_or_empty

_TEAM_SERVERS = ".mcp.json"


class ClaudeWiring(HookWiring):
    title = "Claude Code"
    team_configs = (TEAM_SETTINGS, _TEAM_SERVERS)
    folders = (".claude",)
    signs = (".claude", "CLAUDE.md")
    first_use = "Claude Code asks once whether to use the project's MCP server `elf`. Say yes."
    guard_events = ("PreToolUse", "PreSkillShellCommand", "Stop")
    optional_events = ("SubagentStart", "PreSkillShellCommand", "Stop", "StopFailure")

    def hook_paths(self, root: Path, *, is_global: bool) -> Sequence[Path]:
        own, *project = settings_files(root)
        return [own] if is_global else project

    def server_path(self, root: Path, *, is_global: bool) -> Path:
        own = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home())
        return own / ".claude.json" if is_global else root / _TEAM_SERVERS

    def off_switch(self, configs: Mapping[str, bytes]) -> str | None:
        values = {
            name: parsed_or_empty(data).get("disableAllHooks") for name, data in configs.items()
        }
        deciding = [name for name, value in values.items() if value is not None][-1:]
        return next((f"{name} sets disableAllHooks" for name in deciding if values[name]), None)
