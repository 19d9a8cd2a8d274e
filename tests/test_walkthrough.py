"""The walk-through works as written: its commands run, and print what the page shows."""

import re
import subprocess
from pathlib import Path

import pytest

PAGE = Path(__file__).parent.parent / "docs/walkthrough.md"
SESSION = re.compile(r"^```console\n(.*?)^```", re.M | re.S)
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)  # a command, and its output
END_OF_STEP = "end of step, exit code "


def shows(printed, shown):
    """Whether the lines that are shown were printed, in order, with `...` for any text."""
    lines = (".*".join(map(re.escape, line.split("..."))) for line in shown.splitlines())
    return re.search(r"\n(?:.*\n)*".join(f"^{line}$" for line in lines), printed, re.M) is not None


@pytest.mark.slow
def test_each_command_prints_what_the_page_shows(tmp_path):
    steps = STEP.findall("".join(SESSION.findall(PAGE.read_text(encoding="utf-8"))))
    script = "".join(f"{command}\necho {END_OF_STEP}$?\n" for command, _ in steps)
    ran = subprocess.run(
        ["sh", "-c", f"exec 2>&1\n{script}"], cwd=tmp_path, capture_output=True, text=True
    )
    results = re.findall(rf"(.*?){END_OF_STEP}(\d+)\n", ran.stdout, re.S)

    assert any(command.startswith("elf propose") for command, _ in steps)
    for (command, shown), (printed, code) in zip(steps, results, strict=True):
        assert int(code) == (1 if command.endswith("# exits 1") else 0), f"{command}\n{printed}"
        assert shows(printed, shown), f"{command}\n{printed}"
