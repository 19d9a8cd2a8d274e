"""Convert an entry's body to plain data, or to YAML as a person would write it."""

import dataclasses
import io
import re
from enum import Enum
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.scalarstring import (
    DoubleQuotedScalarString,
    LiteralScalarString,
    SingleQuotedScalarString,
)

from elf.model.entries import Body, trigger_keys
from elf.model.fields import Syntax, yaml_key
from elf.syntax.yaml.scalars import PROSE_KEYS

_LAST_KEYS = {"why": 1, "tags": 2, "enabled": 3, "examples": 4}  # in this order, after the others
_BARE_WHEN_SINGLE = {"when", "from", *trigger_keys(Syntax.COMMAND, Syntax.REGEX, Syntax.FOLDER)}
_ODD_BREAK = re.compile("[\r\x85\u2028\u2029]|\\A\\s|\\s\\Z")
# What an older YAML reads as no text, and what ELF's reader would question.
_AMBIGUOUS = re.compile(r"(?i)\A(?:y|n|yes|no|on|off|[\d:]+)\Z|\A[“‘„]|, ")


def to_data(body: Body) -> dict[str, Any]:
    """Return the keys that differ from their defaults. A list is always a list."""
    data: dict[str, Any] = _plain(body)
    return data


def to_yaml(body: Body) -> str:
    stream = io.StringIO()
    emitter().dump(_styled(to_data(body), ""), stream)
    return stream.getvalue()


def emitter() -> YAML:
    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 1 << 30  # folded lines make noisy diffs
    yaml.preserve_quotes = True
    return yaml


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if dataclasses.is_dataclass(value):
        fields = sorted(dataclasses.fields(value), key=lambda field: _LAST_KEYS.get(field.name, 0))
        return {
            yaml_key(field.name): _plain(getattr(value, field.name))
            for field in fields
            if getattr(value, field.name) != field.default
        }
    return [_plain(item) for item in value] if isinstance(value, tuple | list) else value


def _styled(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        return {name: _styled(item, name) for name, item in value.items()}
    if isinstance(value, list):
        styled = [
            _flag_group(each) if isinstance(each, list) else _styled(each, key) for each in value
        ]
        return styled[0] if len(styled) == 1 and key in _BARE_WHEN_SINGLE else styled
    return _styled_text(value, key) if isinstance(value, str) else value


def _flag_group(flags: list[str]) -> Any:
    """Format one item of `all_flags` on one line."""
    on_one_line = CommentedSeq(flags)
    on_one_line.fa.set_flow_style()
    return flags[0] if len(flags) == 1 else on_one_line


def _styled_text(text: str, key: str) -> Any:
    if _ODD_BREAK.search(text) or re.search(r"^[ \t]+$", text, re.M):
        return DoubleQuotedScalarString(text)
    if "\n" in text:
        return LiteralScalarString(text)
    if _AMBIGUOUS.search(text) and not (key in PROSE_KEYS and " " in text):
        return SingleQuotedScalarString(text)
    return text
