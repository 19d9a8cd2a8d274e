"""Read a model's answer to the consolidation job, however it has wrapped or reshaped the JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from elf.learning.capture.excerpts import without_own_blocks
from elf.workspace.paths import is_absolute

_TYPES = ("episodic", "semantic", "procedural")
_LONGEST_ANSWER = 200_000
_MOST_TRIES = 50
_MOST_LABELS = 8


class Distilled(NamedTuple):
    text: str
    type: str
    tags: tuple[str, ...]
    paths: tuple[str, ...]
    cues: tuple[str, ...]


def read_answer(answer: str) -> list[Distilled] | None:
    """An empty list says that nothing is worth keeping. None, that this is no answer."""
    text = re.sub(r"(?s)<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)", "", answer[:_LONGEST_ANSWER])
    text = without_own_blocks(text)
    values = list(_json_values(text))
    memories = [memory for value in values for memory in _memories(value, "semantic")]
    is_empty = {"memories": []} in values or text.strip("`json \n") == "[]"
    return memories if memories or is_empty else None


def _json_values(text: str) -> Iterator[Any]:
    position = 0
    for _ in range(_MOST_TRIES):
        if not (opening := re.compile(r"[\[{]").search(text, position)):
            return
        try:
            value, position = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            # Going on from the fault passes over the whole parts of an answer that was cut off.
            position = (
                len(text) if error.msg.startswith("Unterminated") else max(error.pos, opening.end())
            )
        except (RecursionError, ValueError):
            return
        else:
            yield value


def _memories(value: Any, type_: str) -> Iterator[Distilled]:
    if isinstance(value, list):
        for item in value:
            if isinstance(item, dict):
                yield from _memories(item, type_)
    elif isinstance(value, dict) and isinstance(
        text := value.get("text", value.get("content")), str
    ):
        stated = str(value.get("type")).lower()
        paths = (path for path in _strings(value.get("paths")) if _is_in_project(path))
        tags, cues = _strings(value.get("tags")), _strings(value.get("cues"))
        yield Distilled(text, stated if stated in _TYPES else type_, tags, tuple(paths), cues)
    elif isinstance(value, dict):
        for key in ("memories", *_TYPES):
            listed = value.get(key)
            for item in listed if isinstance(listed, list) else ():
                spelled = {"text": item} if isinstance(item, str) else item
                yield from _memories(spelled, key if key in _TYPES else type_)


def _strings(value: object) -> tuple[str, ...]:
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list):
        return ()
    return tuple(item.strip() for item in items if isinstance(item, str))[:_MOST_LABELS]


def _is_in_project(glob: str) -> bool:
    """One that matches every file would put its memory in every session."""
    leaves = is_absolute(glob) or glob.startswith("~") or ".." in glob
    return not leaves and bool(glob.strip("*/.")) and glob.count("{") < 3
