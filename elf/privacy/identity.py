"""Take what identifies a person or their machine out of text that is to be shared."""

import re
import socket
from pathlib import Path

from elf.privacy.redaction import redact

HOST = "<host>"
_HOME = (
    r"(?<![\w.~-])(?:/(?:var/)?home/|/Users/|(?:/mnt/[a-z]|/[a-z]|[A-Za-z]:)[\\/]+Users[\\/]+)"
    r"""[^\s/\\"'`:,)]+"""
)
_INTERNAL_HOST = (
    r"(?:(?<=//)|(?<![\w./-]))(?!host\.docker\.)(?:[a-z0-9][a-z0-9-]{0,62}\.){1,6}"
    r"(?:local|localdomain|internal|intranet|lan|corp)(?![\w(-]|\.\w)"
)


def anonymous(text: str, root: Path) -> str:
    """Redact text, make its paths relative to the root or `~`, and remove this machine's name."""
    for folder, stand_in in ((root, "."), (Path.home(), "~"), (Path.home().resolve(), "~")):
        if len(folder.parts) > 1:
            for spelling in {str(folder), folder.as_posix()}:
                text = re.sub(rf"(?<![\w.-]){re.escape(spelling)}(?![\w-])", stand_in, text)
    text = re.sub(_HOME, "~", text)
    machine = socket.gethostname()
    for name in (machine, machine.partition(".")[0]):
        if len(name) > 2 and name != "localhost":
            text = re.sub(rf"(?i)(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])", HOST, text)
    return redact(re.sub(_INTERNAL_HOST, HOST, text))
