"""Wire ELF into Codex, through its hooks.json and config.toml."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from elf.hosts.base import Json
from elf.hosts.codex import config_toml
from elf.hosts.codex.config import FOLDER, own_folder
from elf.hosts.diagnosis import Diagnosis
from elf.hosts.hook_wiring import HookWiring
from elf.hosts.server_files import ServerFile
from elf.hosts.wiring import WiredFile
from elf.model.errors import ElfError
from elf.workspace.project import Workspace

_EVENTS_WITH_CONTEXT = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PostToolUse")
_INTERRUPT_SECONDS = 3  # the most that Codex allows


class CodexWiring(HookWiring):
    title = "Codex"
    team_configs = (f"{FOLDER}/hooks.json", f"{FOLDER}/config.toml")
    folders = (FOLDER,)
    signs = (FOLDER,)
    first_use = "Codex skips ELF until you trust this project, and then ELF's hooks under /hooks."
    guard_events = ("PreToolUse", "Stop")
    optional_events = ("SubagentStart", "Interrupt")

    def hook(self, event: str) -> Json:
        hook = super().hook(event)
        if event in _EVENTS_WITH_CONTEXT:  # else Codex moves the middle of a long text to a file
            hook["additionalContextLimit"] = 0
        return hook | ({"timeout": _INTERRUPT_SECONDS} if event == "Interrupt" else {})

    def hook_paths(self, root: Path, *, is_global: bool) -> Sequence[Path]:
        return [self.server_path(root, is_global=is_global).with_name("hooks.json")]

    def server_path(self, root: Path, *, is_global: bool) -> Path:
        return (own_folder() if is_global else root / FOLDER) / "config.toml"

    def server_file(self, workspace: Workspace, *, is_global: bool) -> ServerFile:
        path = self.server_path(workspace.root, is_global=is_global)
        return config_toml.ConfigToml(workspace, path)

    def off_switch(self, configs: Mapping[str, bytes]) -> str | None:
        switch = None
        for name in (name for name in configs if name.endswith(".toml")):
            with suppress(ElfError):
                match config_toml.parse(configs[name], name).get("features"):
                    case {"hooks": bool(is_on)} | {"codex_hooks": bool(is_on)}:
                        switch = None if is_on else f"{name} switches the feature `hooks` off"
        return switch

    def diagnose(self, workspace: Workspace, wired: Sequence[WiredFile]) -> Iterator[Diagnosis]:
        yield from super().diagnose(workspace, wired)
        if len(wired) > 1:
            message = "Codex runs both your global hooks and the project's, so ELF answers twice."
            advice = "Under /hooks in Codex, switch off one of the two sets."
            yield Diagnosis("wiring", "warning", message, advice)
