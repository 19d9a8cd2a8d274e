"""Run a large compile in a child process. In a thread it would delay the guards."""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress

from elf.compiler.memories.batches import Listings, MemoryCompiler, ProjectSettings
from elf.model.entries import PROJECT
from elf.store.cache import Cache
from elf.workspace.processes import start_module
from elf.workspace.project import Workspace
from elf.workspace.stamps import build_stamp


class BackgroundCompile:
    """A child process that exits when its parent does, because its input then closes."""

    def __init__(self, workspace: Workspace, listings: Listings, settings: ProjectSettings) -> None:
        self._process = start_module(__name__)
        assert self._process.stdin
        with suppress(OSError):  # it has died already, which `wait` reports
            pickle.dump((build_stamp(), workspace, listings, settings), self._process.stdin)
            self._process.stdin.flush()

    def wait(self, seconds: float) -> int | None:
        """Wait up to `seconds`, and return the exit code, or None if it is still running."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(seconds)
        return None

    def stop(self) -> None:
        self._process.kill()
        self._process.communicate()


def _leave_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def _main() -> None:
    build, workspace, listings, settings = pickle.load(sys.stdin.buffer)  # first: the parent waits
    if build != build_stamp():  # ELF has changed under the parent, whose cache is not this build's
        sys.exit(1)
    from filelock import FileLock

    from elf.recall.models import load_model
    from elf.recall.opening import open_recall

    threading.Thread(target=_leave_with_parent, daemon=True).start()
    if sys.platform != "win32":
        os.nice(10)
    cache = Cache(workspace)
    compiler = MemoryCompiler(workspace, cache)
    with FileLock(cache.path.with_suffix(".lock")):  # a second engine waits, then finds it done
        compiler.apply(compiler.changes(listings, settings))
        open_recall(compiler.corpus, load_model(workspace.home, settings[PROJECT])).prepare()


if __name__ == "__main__":
    _main()
