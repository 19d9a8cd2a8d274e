"""Generate the JSON Schemas from the model. `python -m elf.compiler.schemas` saves them."""

import json
import os
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from elf.compiler.parse import ID_PATTERN
from elf.model.entries import Kind, When, trigger_keys
from elf.model.fields import Syntax
from elf.model.settings import Settings
from elf.model.version import FORMAT
from elf.workspace.files import bundled, write_atomically

SCHEMAS_FOLDER = "schemas"
Schema = dict[str, Any]


class _ForEditors(GenerateJsonSchema):
    schema_dialect = "http://json-schema.org/draft-07/schema#"  # the one that all editors know

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> Schema:
        """Leave out an empty default, which tells the reader nothing."""
        made = super().default_schema(schema)
        return {k: v for k, v in made.items() if k != "default" or v not in ("", [], None)}

    def str_schema(self, schema: Any) -> Schema:
        """Accept numbers too: ELF reads `503` and `-9` as text, where an editor sees numbers."""
        return {"type": ["string", "number"]}


def generate() -> dict[str, str]:
    """Return the text of each schema, by file name."""
    schemas = {str(kind): _entry_schema(kind) for kind in Kind} | {"config": _config_schema()}
    return {
        _file_name(name): json.dumps({"$schema": _ForEditors.schema_dialect, **schema}, indent=2)
        + "\n"
        for name, schema in schemas.items()
    }


def trigger_parameters() -> dict[str, Schema]:
    """Return the JSON Schema, with its description, of each trigger key that users may write."""
    return dict(_schema_of(When)[0]["properties"])


def modeline(root: Path, path: Path, kind: Kind) -> list[str]:
    """Return the comment that points an editor at the schema, if `root` has a copy of it."""
    schema = root / SCHEMAS_FOLDER / _file_name(kind)
    relative = Path(os.path.relpath(schema, path.parent)).as_posix()
    return [f"yaml-language-server: $schema={relative}"] if schema.is_file() else []


def _file_name(name: str) -> str:
    return f"{name}.schema.json"


def _schema_of(cls: type) -> tuple[Schema, Schema]:
    """Return the type's schema, and the definitions that it refers to."""
    schema = TypeAdapter(cls).json_schema(
        schema_generator=_ForEditors, ref_template="#/definitions/{model}"
    )
    definitions = schema.pop("$defs", {})
    for definition in (schema, *definitions.values()):
        for key in trigger_keys(Syntax.INTERNAL):
            definition["properties"].pop(key, None)
    return schema, definitions


def _entry_schema(kind: Kind) -> Schema:
    entry, definitions = _schema_of(kind.body_type)
    # pydantic does not read the docstrings of inherited fields.
    entry["properties"] |= _schema_of(kind.body_type.__mro__[1])[0]["properties"]
    entry["properties"]["id"] = {
        "description": "The name, in place of the file's. Required in a list.",
        "type": ["string", "number"],
        "pattern": ID_PATTERN,
    }
    one = {"$ref": f"#/definitions/{entry['title']}"}
    return {
        "title": f"ELF {kind.folder}",
        "anyOf": [one, {"type": "array", "items": {"allOf": [one, {"required": ["id"]}]}}],
        "definitions": {entry["title"]: entry, **definitions},
    }


def _config_schema() -> Schema:
    settings, definitions = _schema_of(Settings)
    settings["properties"] |= {
        "format": {"description": "The version of the file format.", "const": FORMAT},
        "requires": {"description": 'The ELF that is needed, such as ">=0.2".', "type": "string"},
    }
    return {**settings, "title": "ELF config.yaml", "definitions": definitions}


if __name__ == "__main__":
    for name, text in generate().items():
        write_atomically(bundled(SCHEMAS_FOLDER) / name, text.encode())
