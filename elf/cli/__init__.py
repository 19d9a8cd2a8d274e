"""The command line: read arguments, call one function, format the result."""

import gc
import io
import os
import sys
from contextlib import suppress


def main() -> None:
    """Run a command. `hook` and `serve` start before click is imported, since a turn waits."""
    _ensure_utf8()
    sys.stdin = sys.stdin or open(os.devnull, encoding="utf-8")  # noqa: SIM115  # closed is empty
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads cost more than they give here
    gc.set_threshold(50_000, 20, 100)  # by default, imports and large stores set off full sweeps
    command, *arguments = sys.argv[1:] or [""]
    if command == "hook" and not {"-h", "--help"}.intersection(arguments):
        _hook(arguments)
    elif not (command == "serve" and _serve(arguments)):
        from elf.cli.app import app

        app(sys.argv[1:], prog_name="elf")


def _ensure_utf8() -> None:
    """Use UTF-8, as git and the hosts do, wherever the locale would garble text or file names."""
    if os.name == "nt":  # a pipe would get the ANSI code page
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
    elif sys.getfilesystemencoding() != "utf-8":
        os.environ["PYTHONUTF8"] = "1"
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _hook(arguments: list[str]) -> None:
    gc.disable()  # the process is over before it has garbage worth collecting
    from elf.serve import hook

    hook.main(arguments)
    os._exit(0)  # all is stored and said, and the turn need not wait for Python's own clean-up


def _serve(arguments: list[str]) -> bool:
    """Serve if the arguments are plainly right. Otherwise click reads them, and explains."""
    given = dict(zip(arguments[::2], arguments[1::2], strict=False))
    if len(arguments) == 2 * len(given) and given.keys() <= {"--project", "--options"}:
        from elf.model.errors import UsageError
        from elf.serve.stdio import serve

        with suppress(UsageError):
            serve(given.get("--project"), given.get("--options"))
            return True
    return False
