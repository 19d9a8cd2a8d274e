"""Format problems as GitHub Actions annotations, which show on the lines of a pull request."""

import os

from elf.model.errors import Problem
from elf.workspace.project import Workspace

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(workspace: Workspace, problem: Problem) -> str:
    """Format one problem. GitHub's paths start at the repository, perhaps above the project."""
    file = problem.file if os.path.isabs(problem.file) else workspace.in_repository(problem.file)
    properties = {"file": file, "line": str(problem.line), "title": f"elf {problem.code}"}
    listed = ",".join(f"{key}={value.translate(_IN_PROPERTY)}" for key, value in properties.items())
    message = f"{problem.message} {problem.suggestion}".rstrip()
    return f"::{problem.severity} {listed}::{message.translate(_IN_MESSAGE)}"


def notice(text: str) -> str:
    return f"::notice title=elf check::{text.translate(_IN_MESSAGE)}"
