"""Work out which shell runs a host's commands."""

import os
import sys
from functools import lru_cache
from pathlib import PureWindowsPath

from elf.model.events import Shell

_NOT_POSIX: dict[str, Shell] = {"pwsh": "powershell", "powershell": "powershell", "cmd": "cmd"}


@lru_cache(maxsize=8)  # every call asks
def shell_named(program: str) -> Shell:
    """Return the kind of shell that a name or a path stands for."""
    return _NOT_POSIX.get(PureWindowsPath(program).stem.lower(), "bash")


def system_shell() -> Shell:
    return "powershell" if sys.platform == "win32" else "bash"


def default_shell() -> Shell:
    """Return the shell of a host that names none. OpenCode takes $SHELL, which Git Bash sets."""
    return shell_named(os.environ.get("SHELL") or system_shell())
