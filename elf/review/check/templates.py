"""Check that template overrides parse. Nothing in them is run."""

from collections.abc import Iterator
from contextlib import suppress

from jinja2 import Environment, TemplateSyntaxError

from elf.model.errors import Problem
from elf.review.check.text import encoding_problems
from elf.syntax.encoding import decode
from elf.syntax.yaml.reader import read_file
from elf.workspace.project import Workspace


def template_problems(workspace: Workspace) -> Iterator[Problem]:
    for folder in (workspace.entries, workspace.home.entries):
        for path in sorted(folder.glob("templates/*.j2")):
            try:
                with suppress(OSError, RecursionError):  # the engine says so when it needs the file
                    yield from encoding_problems(data := read_file(path), workspace.shown(path))
                    Environment().parse(decode(data))
            except TemplateSyntaxError as error:
                message = f"The template does not parse: {str(error.message).rstrip('.')}."
                advice = "Until it does, the built-in one is used."
                yield Problem(workspace.shown(path), error.lineno, "bad-template", message, advice)
