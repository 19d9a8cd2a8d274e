"""Render a project's own templates in a child process.

Jinja's sandbox keeps a template from running code, but bounds neither its time nor its memory.
"""

import json
import signal
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from elf.model.errors import ElfError
from elf.workspace.processes import start_module

SECONDS = 2  # for one render, with the child's start
MEMORY_BYTES = 512 << 20
MAX_CHARS = 200_000


class Sandbox:
    def __init__(self) -> None:
        self._child = start_module(__name__)

    def render(self, source: str, values: Mapping[str, Any]) -> str:
        """Render `source` in the child. After an ElfError the sandbox cannot be used again."""
        child = self._child
        assert child.stdin
        assert child.stdout
        deadline = threading.Timer(SECONDS, child.kill)
        deadline.start()
        try:
            child.stdin.write(json.dumps([source, values]).encode() + b"\n")
            child.stdin.flush()
            text, error = json.loads(child.stdout.readline())
        except (OSError, ValueError):
            raise ElfError(f"it took more than {SECONDS} seconds, or too much memory") from None
        finally:
            deadline.cancel()
        if error:
            raise ElfError(error)
        return str(text)

    def close(self) -> None:
        self._child.kill()
        with suppress(OSError):
            self._child.communicate()


def _main() -> None:
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    from elf.runtime.templates import environment

    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # macOS does not support it
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    compiled = lru_cache(maxsize=16)(environment(ImmutableSandboxedEnvironment).from_string)
    for line in sys.stdin.buffer:
        _set_alarm(SECONDS + 1)  # in case the parent is killed before it can kill this
        source, values = json.loads(line)
        try:
            text = compiled(source).render(values)
            answer = (text, "") if len(text) <= MAX_CHARS else ("", "its output is too long")
        except Exception as error:
            where = f"line {error.lineno}: " if hasattr(error, "lineno") else ""
            answer = ("", f"{where}{type(error).__name__}: {str(error)[:200]}")
        _set_alarm(0)
        print(json.dumps(answer), flush=True)


def _set_alarm(seconds: int) -> None:
    if sys.platform != "win32":
        signal.alarm(seconds)


if __name__ == "__main__":
    _main()
