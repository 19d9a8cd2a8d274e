"""The tools' descriptions and JSON Schemas, made from the tables.

The shim cannot wait for the engine before it registers them, so it holds a copy.
`python -m elf.runtime.tools.schemas` writes that copy.
"""

import json
import re
from collections.abc import Iterable
from typing import Any, get_args

from elf.compiler.schemas import trigger_parameters
from elf.model.actions import Action
from elf.model.entries import GLOBAL, PROJECT, Kind, MemoryType, RewriteMode
from elf.recall.cues import CUE_REQUEST
from elf.runtime.memories import SearchSource
from elf.runtime.tools.adding import TRIGGER_ARGUMENTS
from elf.runtime.tools.table import MODES
from elf.workspace.files import PACKAGE, write_atomically

Schema = dict[str, Any]

SHIM = PACKAGE / "hosts/opencode/plugin/index.js"
_SHIM_TOOLS = re.compile(r"^const TOOLS = \{$.*?^\}$", re.M | re.S)
# Plain types only: some providers refuse a list of types.
_TEXT, _COUNT = {"type": "string"}, {"type": "integer"}
_TEXTS = {"anyOf": [_TEXT, {"type": "array", "items": _TEXT}]}


def tool_schemas() -> dict[str, Schema]:
    """Return each tool's `description`, `required` and `properties`."""
    keys = trigger_parameters()
    triggers = {
        name: {**_TEXTS, "description": keys[key]["description"]}
        for name, key in TRIGGER_ARGUMENTS.items()
    }
    # Some providers refuse an object whose properties are not listed, so these are given as text.
    triggers |= {
        "input": {**_TEXTS, "description": "NAME=REGEX, for an argument of the tool."},
        "operands": {
            **_one_of(("none", "required")),
            "description": keys["operands"]["description"],
        },
        "passed": {
            **_TEXTS,
            "description": "A command whose pass on the `changed` files lifts it.",
        },
        "unless": {**_TEXTS, "description": "An exception, as YAML: `paths: scripts/**`."},
    }
    return {
        "elf": {
            "description": "The team's rules and memory. When the user states a lasting rule or "
            "asks for something to be remembered, use mode draft with kind and yaml (such as "
            "`text: ...`): a person reviews it. Use the add modes only when the user asks. "
            "Mode help explains the rest.",
            "required": ["mode"],
            "properties": {
                "mode": _one_of(MODES),
                "kind": _one_of(Kind),
                "yaml": _TEXT,
                "cues": {
                    "anyOf": [{"type": "object", "properties": {"memories/ID": _TEXTS}}, _TEXT],
                    "description": "Each memory's id with its list of cues: an object, or JSON.",
                },
                "query": _TEXT,
                "limit": _COUNT,
                "scope": _one_of((PROJECT, GLOBAL)),
                **dict.fromkeys(("text", "why", "instead", "to"), _TEXT),
                "from": _TEXTS,
                "action": _one_of((*Action, *get_args(RewriteMode))),
                **triggers,
            },
        },
        "mem_search": {
            "description": "Search this project's memories, rules and guards (ltm), "
            "and its past observations.",
            "required": ["query"],
            "properties": {
                "query": _TEXT,
                "limit": _COUNT,
                "source": _one_of(get_args(SearchSource)),
            },
        },
        "mem_save": {
            "description": "Privately save a fact worth knowing in later sessions.",
            "required": ["text"],
            "properties": {
                "text": _TEXT,
                "type": _one_of(get_args(MemoryType)),
                "tags": _TEXTS,
                "cues": {**_TEXTS, "description": CUE_REQUEST},
            },
        },
    }


def updated_shim() -> str:
    """Return the shim's source with today's schemas in it, one line for each argument."""
    lines = ["const TOOLS = {"]
    for name, tool in tool_schemas().items():
        lines += [f"  {name}: {{"]
        lines += [f"    {key}: {json.dumps(tool[key])}," for key in ("description", "required")]
        lines += ["    properties: {"]
        lines += [f"      {key}: {json.dumps(value)}," for key, value in tool["properties"].items()]
        lines += ["    },", "  },"]
    return _SHIM_TOOLS.sub(lambda _: "\n".join([*lines, "}"]), SHIM.read_text(encoding="utf-8"))


def _one_of(choices: Iterable[str]) -> Schema:
    return {**_TEXT, "enum": list(dict.fromkeys(map(str, choices)))}


if __name__ == "__main__":
    write_atomically(SHIM, updated_shim().encode())
