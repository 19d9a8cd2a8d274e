"""Parse a language model's consolidation answer, however it has wrapped or reshaped the JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from elf.learning.capture.excerpts import without_own_blocks
from elf.workspace.paths import is_absolute

_TYPES = ("episodic", "semantic", "procedural")
_LONGEST_ANSWER = 200_000
_MAX_TRIES = 50
_MAX_LABELS = 8


class Distilled(NamedTuple):
    text: str
    type: str
    tags: tuple[str, ...]
    paths: tuple[str, ...]
    cues: tuple[str, ...]


def read_answer(answer: str) -> list[Distilled] | None:
    """Return the answer's memories: [] if it says that there are none, None if it is unreadable."""
    text = re.sub(r"(?s)<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)", "", answer[:_LONGEST_ANSWER])
    text = without_own_blocks(text)
    values = list(_json_values(text))
    memories = [memory for value in values for memory in _memories(value, "semantic")]
    is_empty = {"memories": []} in values or text.strip("`json \n") == "[]"
    return memories if memories or is_empty else None


def _json_values(text: str) -> Iterator[Any]:
    position = 0
    for _ in range(_MAX_TRIES):
        if not (opening := re.compile(r"[\[{]").search(text, position)):
            return
        try:
            value, position = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            # Going on from the fault passes over the whole parts of an answer that was cut off.
            is_cut_off = error.msg.startswith("Unterminated")
            position = len(text) if is_cut_off else max(error.pos, opening.end())
        except (RecursionError, ValueError):
            return
        else:
            yield value


def _memories(value: Any, type_: str) -> Iterator[Distilled]:
    if isinstance(value, list):
        for item in value:
            if isinstance(item, dict):
                yield from _memories(item, type_)
    elif not isinstance(value, dict):
        return
    elif isinstance(text := value.get("text", value.get("content")), str):
        stated = str(value.get("type")).lower()
        paths = (path for path in _strings(value.get("paths")) if _is_in_project(path))
        tags, cues = _strings(value.get("tags")), _strings(value.get("cues"))
        yield Distilled(text, stated if stated in _TYPES else type_, tags, tuple(paths), cues)
    else:
        for key in ("memories", *_TYPES):
            listed = value.get(key)
            for item in listed if isinstance(listed, list) else ():
                spelled = {"text": item} if isinstance(item, str) else item
                yield from _memories(spelled, key if key in _TYPES else type_)


def _strings(value: object) -> tuple[str, ...]:
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list):
        return ()
    return tuple(item.strip() for item in items if isinstance(item, str))[:_MAX_LABELS]


def _is_in_project(glob: str) -> bool:
    """Return whether a glob is inside the project and not a catch-all, which would always fire."""
    leaves = is_absolute(glob) or glob.startswith("~") or ".." in glob
    return not leaves and bool(glob.strip("*/.")) and glob.count("{") < 3
