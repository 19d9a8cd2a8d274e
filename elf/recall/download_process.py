"""The background process that `start_download` starts. A failure is left in the attempt file."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import Timeout

from elf.model.errors import ElfError
from elf.model.progress import unreported
from elf.recall.download import download
from elf.workspace.home import Home


def main(data_folder: str, hub_id: str) -> None:
    if sys.platform != "win32":
        os.nice(10)
    home = replace(Home.find(), data=Path(data_folder))
    with suppress(ElfError, Timeout):
        download(home, hub_id, unreported, wait=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
