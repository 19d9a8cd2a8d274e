"""Store dataclasses in a table that has a column for each field, and one for the project."""

import dataclasses
import json
from collections.abc import Callable
from operator import attrgetter
from typing import Any, Generic, TypeVar

from elf.store.database import Database, Parameters

Record = TypeVar("Record")

# After IN, for a list that is passed as one JSON array, and so may be of any length.
LISTED = "(SELECT value FROM json_each(?))"
_UNESCAPED = json.JSONEncoder(ensure_ascii=False)  # so that a search finds a phrase in any script


class Rows(Generic[Record]):
    def __init__(self, table: str, record: type[Record], **decoders: Callable[[Any], Any]) -> None:
        self._table = table
        self._record = record
        self._decoders = decoders
        self._columns = [field.name for field in dataclasses.fields(record)]  # type: ignore[arg-type]
        self._listed = ", ".join(self._columns)
        self._marks = ", ?" * len(self._columns)
        self._values_of = attrgetter(*self._columns)

    def select(self, database: Database, rest: str, parameters: Parameters = ()) -> list[Record]:
        rows = database.read(f"SELECT {self._listed} FROM {self._table} {rest}", parameters)
        return [self._decode(dict(zip(self._columns, row, strict=True))) for row in rows]

    def insert(self, database: Database, project: str, record: Record, verb: str = "INSERT") -> int:
        """Insert a record, and return its row id."""
        values = [project, *map(_encode, self._values_of(record))]
        sql = f"{verb} INTO {self._table} (project, {self._listed}) VALUES (?{self._marks})"
        with database.transaction() as connection:
            return connection.execute(sql, values).lastrowid or 0

    def _decode(self, values: dict[str, Any]) -> Record:
        for name, decoder in self._decoders.items():
            if values[name] is not None:
                values[name] = decoder(values[name])
        return self._record(**values)


def strings(stored: str) -> tuple[str, ...]:
    return () if stored == "[]" else tuple(json.loads(stored))


def as_json(value: object) -> str:
    return _UNESCAPED.encode(value)


def _encode(value: object) -> object:
    return as_json(value) if isinstance(value, (tuple, dict)) else value
