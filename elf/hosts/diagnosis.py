"""The result of one check by `elf doctor` or `elf init`, and running a program to check it."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from elf.syntax.encoding import decode

_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class Diagnosis:
    check: str  # stable, for programs: "engine"
    status: Literal["ok", "warning", "error"]  # error: ELF is not doing its job
    message: str
    suggestion: str = ""


def program_output(command: list[str], cwd: Path, text: str = "") -> str:
    """Run a program with `text` as its input, and return the start of all that it prints."""
    with tempfile.TemporaryFile() as out:  # a wrapper's child could hold a pipe past the deadline
        subprocess.run(
            command, cwd=cwd, input=text.encode(), stdout=out, stderr=out, timeout=_TIMEOUT_SECONDS
        )
        out.seek(0)
        return decode(out.read(100_000))
