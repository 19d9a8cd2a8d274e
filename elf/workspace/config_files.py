"""The files that settings come from, each group in the order in which later wins."""

import os
import re
from contextlib import suppress
from pathlib import Path

from elf.model.regex import lazy_regex
from elf.workspace.home import opencode_config_folder
from elf.workspace.project import ENTRIES_FOLDER, Workspace

ELF_CONFIGS = ("config.yml", "config.yaml")
OPENCODE_CONFIGS = ("opencode.json", "opencode.jsonc")
PROJECT_ELF_CONFIGS = tuple(f"{ENTRIES_FOLDER}/{name}" for name in ELF_CONFIGS)
PROJECT_OPENCODE_CONFIGS = (*OPENCODE_CONFIGS, *(f".opencode/{name}" for name in OPENCODE_CONFIGS))
PROJECT_CONFIGS = (*PROJECT_ELF_CONFIGS, *PROJECT_OPENCODE_CONFIGS)  # from the project root
VARIABLE = lazy_regex(r"\{env:([^}]+)\}")  # as opencode.json names one


def global_elf_configs(workspace: Workspace) -> list[Path]:
    return [workspace.home.entries / name for name in ELF_CONFIGS]


def global_opencode_configs() -> list[Path]:
    return [opencode_config_folder() / name for name in OPENCODE_CONFIGS]


def inherited_configs(workspace: Workspace) -> list[str]:
    """Return the settings files that the folders above may have, by path from the project root."""
    return [f"{base}/{name}" for base in workspace.above for name in PROJECT_CONFIGS]


def config_files(workspace: Workspace) -> list[Path]:
    """Return every file that settings may be read from, whether or not it exists."""
    return [
        *global_elf_configs(workspace),
        *global_opencode_configs(),
        *(workspace.root / name for name in (*inherited_configs(workspace), *PROJECT_CONFIGS)),
    ]


def config_variables(workspace: Workspace) -> list[tuple[str, str]]:
    """Return the environment variables that settings can come from, with their values."""
    names = {name for name in os.environ if name.upper().startswith("ELF_")}
    for path in filter(os.path.isfile, config_files(workspace)):
        with suppress(OSError):
            names.update(map(os.fsdecode, re.findall(VARIABLE.pattern.encode(), path.read_bytes())))
    return [(name, os.environ.get(name, "")) for name in sorted(names)]
