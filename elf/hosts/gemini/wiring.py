"""Wire ELF into Gemini CLI, through its settings.json."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from elf.hosts.base import Json
from elf.hosts.gemini.config import TEAM_SETTINGS, settings_files
from elf.hosts.hook_wiring import HookWiring, parsed_or_empty

_HOOK_NAME = "elf"  # what Gemini CLI shows while the hook runs, and `/hooks disable` takes


class GeminiWiring(HookWiring):
    title = "Gemini CLI"
    team_configs = (TEAM_SETTINGS,)
    folders = (".gemini",)
    signs = (".gemini", "GEMINI.md")
    first_use = "Gemini CLI runs ELF's hooks and tools only in a folder that you trust."
    guard_events = ("BeforeTool", "AfterAgent")
    timeout = 20_000

    def hook(self, event: str) -> Json:
        return {"name": _HOOK_NAME, **super().hook(event)}

    def hook_paths(self, root: Path, *, is_global: bool) -> Sequence[Path]:
        return [self.server_path(root, is_global=is_global)]

    def server_path(self, root: Path, *, is_global: bool) -> Path:
        own, team = settings_files(root)
        return own if is_global else team

    def off_switch(self, configs: Mapping[str, bytes]) -> str | None:
        switch = None
        for name, data in configs.items():
            settings = parsed_or_empty(data)
            disabled = settings.get("hooksConfig", "disabled")
            hooks = (hook.fields for hook in self._hooks(settings))
            names = {_HOOK_NAME, *(str(hook.get("name") or hook["command"]) for hook in hooks)}
            if isinstance(disabled, list) and names.intersection(map(str, disabled)):
                return f"{name} lists ELF's hook in hooksConfig.disabled"
            if (enabled := settings.get("hooksConfig", "enabled")) is not None:
                switch = None if enabled else f"{name} sets hooksConfig.enabled to false"
        return switch
