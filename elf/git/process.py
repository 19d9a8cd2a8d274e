"""Run git itself, for what libgit2 cannot do. It never asks a question and never hangs."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from elf.model.errors import ElfError

DEFAULT_TIMEOUT = 20.0  # seconds without a sign of progress
NO_NETWORK = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}

_LONGEST_RUN = 30  # timeouts, however much progress there is
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_LITERAL_PATHSPECS": "1",
}
# Git sets these for its own hooks. They would point our commands at another repository.
_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_PROGRESS_LINE = r"(remote: )?(hint:|Total \d|Delta compression|[\w ]+: +\d+(%|, done|$))"


class GitError(ElfError):
    """Git refused, failed or timed out. The message quotes its output."""


def run_git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> bytes:
    """Run git, and return its output. Put `--` or `--end-of-options` before untrusted text."""
    inherited = {name: value for name, value in os.environ.items() if name not in _REDIRECTIONS}
    # Files, since ssh and credential helpers may leave a daemon that would hold a pipe open.
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        given.write(stdin)
        given.seek(0)
        try:
            process = subprocess.Popen(
                ["git", *arguments],
                cwd=folder,
                env={**inherited, **_UNATTENDED, **(env or {})},
                stdin=given,
                stdout=output,
                stderr=errors,
                start_new_session=True,  # without a terminal, ssh cannot ask for a password
            )
        except (OSError, ValueError) as error:
            raise GitError(f"git could not be started: {error}") from error
        if status := _wait(process, (output, errors), timeout):
            raise GitError(_reason(_content(errors)) or f"git ended with status {status}.")
        return _content(output)


def names(listing: bytes) -> list[str]:
    """Split the output of a command that ran with `-z`."""
    return os.fsdecode(listing).split("\0")[:-1]


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def _wait(process: subprocess.Popen[bytes], written: tuple[IO[bytes], ...], timeout: float) -> int:
    started, size = time.monotonic(), 0
    try:
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return process.wait(timeout)
            earlier, size = size, sum(os.fstat(file.fileno()).st_size for file in written)
            if size == earlier or time.monotonic() - started > _LONGEST_RUN * timeout:
                raise GitError(f"git made no headway in {timeout:g} seconds, and was stopped.")
    finally:
        if process.returncode is None:
            _stop(process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End git with the helpers that it started, giving it time to remove its lock files."""
    if sys.platform == "win32":
        process.kill()
        return
    for request in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            os.killpg(process.pid, request)
            process.wait(2)
            return


def _content(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()


def _reason(errors: bytes) -> str:
    lines = (line.strip() for line in errors.decode(errors="replace").splitlines())
    return without_credentials("\n".join(x for x in lines if x and not re.match(_PROGRESS_LINE, x)))
