"""The Jinja environment and its filters, the same for built-in templates and for overrides."""

import re
from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, StrictUndefined

_BACKTICKS = re.compile(r"`+")


def environment(kind: type[Environment] = Environment) -> Environment:
    """Return an environment with ELF's filters. It has no loader, so no template reads a file."""
    made = kind(trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    made.filters.update(fenced=fenced, label=label, oneline=oneline)
    return made


def fenced(text: str) -> str:
    """Put `text` in a fence that nothing inside it can close."""
    fence = "`" * (max([2, *map(len, _BACKTICKS.findall(text))]) + 1)
    return f"{fence}\n{text}\n{fence}"


def label(item: Mapping[str, Any]) -> str:
    kind = "" if item["kind"] in ("memory", "heuristic", "rule") else item["kind"]
    facts = ", ".join(filter(None, (item["origin"], kind, item["note"])))
    return oneline(f"{item['id']} ({facts})")


def oneline(text: str) -> str:
    return " ".join(text.split())
