"""Teach pydantic about ELF's dataclasses without importing it: hooks cannot afford the time."""

import json
from collections.abc import Mapping
from enum import Enum
from typing import Annotated, Any, ClassVar


class OneOrMany:
    """Marks a list for which a single item may stand."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_before_validator_function(_as_list, handler(source))

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        many = handler(schema)
        return {"anyOf": [many["items"], many]}


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


class FrozenMapping(dict[str, Any]):
    """A mapping that is never changed, so that the entry that holds it can be hashed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(json.dumps(self, sort_keys=True))


class Frozen:
    """Marks a mapping that is kept as a FrozenMapping."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_after_validator_function(FrozenMapping, handler(source))


EMPTY: Mapping[str, Any] = FrozenMapping()
Strings = Annotated[tuple[str, ...], OneOrMany()]


class Syntax(Enum):
    """Marks what a trigger key's items are, for the YAML lint. The value is a CLI placeholder."""

    REGEX = "REGEX"
    PHRASE = "WORD"
    COMMAND = "WORDS"
    FLAG = "FLAG"
    PATH = "GLOB"
    FOLDER = "DIR"
    NAME = "NAME"
    NAMED_REGEX = "NAME=REGEX"
    INTERNAL = ""  # accepted in ELF's own guards, and never offered


def yaml_key(field_name: str) -> str:
    """Return the key that people write for a field: `from` for `from_`."""
    return field_name.rstrip("_")


class Validated:
    """Base of dataclasses that people write as YAML. Field docstrings become editor help."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {
        "extra": "forbid",
        "alias_generator": yaml_key,
        "use_attribute_docstrings": True,
    }
