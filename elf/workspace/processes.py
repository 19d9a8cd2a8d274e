"""Start ELF's own child processes."""

import subprocess
import sys


def start_module(module: str) -> "subprocess.Popen[bytes]":
    """Run one of ELF's modules, on pipes. With -P, no file of the project can stand in for one."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
