"""Start the engine as a host would, and check that ELF answers."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from elf.hosts.diagnosis import Diagnosis, program_output
from elf.model.version import PROTOCOL, VERSION

INSTALL_ADVICE = "Put the `elf` of the elf-rules package first on the PATH of your agent."


def check_engine(
    root: Path, written: Sequence[str], command: Sequence[str], may_run: Callable[[], bool]
) -> Diagnosis:
    """Check a host's command for ELF. `may_run` is asked before any but this ELF is started.

    Messages quote it as it is `written`, so that they show no variable's value.
    """
    shown = " ".join(written)
    program = shutil.which(root / command[0] if re.search(r"[/\\]", command[0]) else command[0])
    if program is None:
        return Diagnosis("engine", "error", f"`{written[0]}` was not found.", INSTALL_ADVICE)
    this_elf = ([shutil.which("elf")], [sys.executable, "-P", "-m", "elf"])
    if [str(program), *command[1:]] not in this_elf and not may_run():
        message = f"This project starts ELF with `{shown}`, which was not tried."
        advice = "If you trust the project, run `elf doctor --trust`."
        return Diagnosis("engine", "warning", message, advice)
    hello = json.dumps({"id": 1, "event": "hello", "protocol": PROTOCOL}) + "\n"
    try:
        output = program_output(
            [program, *command[1:], "serve", "--project", str(root)], root, hello
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = error.strerror if isinstance(error, OSError) else "it timed out"
        return Diagnosis("engine", "error", f"`{shown}` gave no answer: {cause}.", INSTALL_ADVICE)
    if (reply := _hello_reply(output)) is None:
        said = output.strip().rpartition("\n")[2][:200] or "nothing"
        message = f"`{shown}` ({program}) is another program, or a broken ELF. It said: {said}"
        return Diagnosis("engine", "error", message, INSTALL_ADVICE)
    message = f"`{shown}` ({program}) answers as ELF {reply['version']}."
    if reply["version"] != VERSION:
        return Diagnosis("engine", "warning", message, f"This one is {VERSION}: two are installed.")
    return Diagnosis("engine", "ok", message)


def _hello_reply(output: str) -> dict[str, Any] | None:
    for line in output.splitlines():
        with suppress(ValueError):
            reply = json.loads(line)
            if isinstance(reply, dict) and reply.get("protocol") and reply.get("version"):
                return reply
    return None
