"""Fill in `{env:NAME}` in plugin options, without letting a project read the person's secrets.

Text from a setting ends up in URLs, reports and messages. So in a project's files a variable may
give only a number or a switch, and a value that is neither is never quoted.
"""

import re
from dataclasses import replace

from elf.hosts.opencode.config import PLUGIN_OPTIONS, with_variables
from elf.model.errors import Problem
from elf.settings.layers import DEFAULTS, RANGES, Layer, setting_name
from elf.syntax.yaml.document import Document

_PLACEHOLDER = re.compile(r"\{(?:env|file):")  # OpenCode fills in both


def uses_variable(value: object) -> bool:
    return _PLACEHOLDER.search(str(value)) is not None


def filled_in(options: Document) -> Document:
    """Return the options with every `{env:NAME}` filled in."""
    if not isinstance(options.content, dict):
        return options
    return replace(options, content={key: _filled(part) for key, part in options.content.items()})


def without_secrets(options: Document, *, environment: bool) -> tuple[Document, list[Problem]]:
    """Return a project's options less those whose variables are refused, and why they are."""
    if not isinstance(options.content, dict):
        return options, []
    usable, problems = {}, []
    for key, part in options.content.items():
        name = setting_name(key)
        if name is None or name in PLUGIN_OPTIONS or not uses_variable(part.data):
            usable[key] = part
        elif not _is_number_or_switch(name):
            message = (
                f"`{name}` is ignored: in a project, a variable can only be a number or a switch."
            )
            advice = f"Write the value itself, or set ELF_{name.upper()}."
            problems.append(part.problem("project-variable", message, advice))
        elif not environment:
            if name == "guard":  # for someone, it may be off
                usable[key] = Document.of(False, part.file, part.line)
        elif is_harmless(name, value := _filled(part)):
            usable[key] = value
        else:
            message = f"`{name}` cannot be the value of {str(part.data)[:60]}."
            problems.append(part.problem("bad-value", message, "Check that variable."))
    return replace(options, content=usable), problems


def is_harmless(name: str, part: Document) -> bool:
    """Return whether an option is a valid number or switch."""
    alone = Document(part.file, part.line, {name: part})
    return _is_number_or_switch(name) and not Layer(alone, is_project=True).problems


def _is_number_or_switch(name: str) -> bool:
    return name in RANGES or isinstance(DEFAULTS.get(name), bool)


def _filled(part: Document) -> Document:
    return Document.of(with_variables(part.data), part.file, part.line)
