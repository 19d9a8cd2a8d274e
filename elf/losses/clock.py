"""Read the clock that stamps files, which is coarser than the one that programs read."""

import os
import time
from pathlib import Path

TICK_NS = 10_000_000  # the most by which it runs behind


def file_time_ns(folder: Path) -> int:
    """Return a time that no later write will be stamped before. It touches `folder`."""
    try:
        os.stat(folder)  # Linux gives an exact stamp to what has just been looked at
        os.utime(folder)
        return os.stat(folder).st_mtime_ns
    except OSError:
        return time.time_ns() - TICK_NS
