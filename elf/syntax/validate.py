"""Convert a YAML document to one of the model's dataclasses, or explain why it is invalid."""

import dataclasses
import difflib
import enum
import types
import typing
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from elf.model.entries import trigger_keys
from elf.model.errors import Problem
from elf.model.fields import Syntax, yaml_key
from elf.syntax.yaml.document import Document, fold, is_fatal
from elf.syntax.yaml.scalars import QUOTE_IT

T = TypeVar("T")

INTERNAL_KEYS = trigger_keys(Syntax.INTERNAL)  # accepted, but never offered
_FORMS: dict[type, str] = {dict: "a mapping", list: "a list"}
_EXPECTED = {"bool": "true or false", "int": "a whole number", "float": "a number"}


def validate(cls: type[T], document: Document) -> tuple[T | None, list[Problem]]:
    """Return the value, or None if it is invalid, and all problems, the parser's included.

    Keys and choices may be in any letter case, and a key with no value counts as absent.
    """
    hint: Any = cls
    problems = document.problems
    if any(map(is_fatal, problems)):
        return None, problems
    data = {} if document.content is None else _conform(_shape(hint), document, "", problems)
    if any(map(is_fatal, problems)):
        return None, problems
    try:
        return _adapter(hint).validate_python(data), problems
    except ValidationError as error:
        return None, problems + [_explain(detail, document) for detail in error.errors()]


def plain_data(document: Document) -> Any:
    """Convert a document to dicts, lists and texts, with no type to check it against."""
    return _conform(_Shape(is_free=True), document, "", [])


def closest(word: str, known: Iterable[str]) -> str:
    """Return "Did you mean ...?" with the most similar of `known`, or "" if none is close."""
    by_fold = {fold(each): each for each in known}
    near = difflib.get_close_matches(fold(word[:200]), by_fold, n=1, cutoff=0.65)
    return f"Did you mean `{by_fold[near[0]]}`?" if near else ""


@dataclasses.dataclass
class _Shape:
    """The forms that a type takes in YAML."""

    scalar: bool = False
    choices: dict[str, str] = dataclasses.field(default_factory=dict)  # by folded spelling
    keys: dict[str, tuple[str, "_Shape"]] = dataclasses.field(default_factory=dict)  # likewise
    item: "_Shape | None" = None
    value: "_Shape | None" = None  # of a mapping whose keys are the writer's own
    is_free: bool = False  # any YAML will do

    @property
    def key_names(self) -> list[str]:
        return [name for name, _ in self.keys.values() if name not in INTERNAL_KEYS]


@cache
def _adapter(hint: Any) -> TypeAdapter[Any]:
    return TypeAdapter(hint)


@cache
def _shape(hint: Any) -> _Shape:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        return _shape(arguments[0])
    if origin in (tuple, list):
        return _Shape(item=_shape(arguments[0]))
    if origin is Mapping:
        return _Shape(value=_shape(arguments[1]))
    if hint is Any:
        return _Shape(is_free=True)
    if isinstance(hint, enum.EnumType):
        return _Shape(scalar=True, choices={fold(each): each for each in map(str, hint)})
    if origin is Literal:
        return _Shape(scalar=True, choices={fold(str(each)): each for each in arguments})
    if origin in (typing.Union, types.UnionType):
        first, *others = (_shape(each) for each in arguments if each is not types.NoneType)
        return dataclasses.replace(first, keys=others[0].keys) if others else first
    if dataclasses.is_dataclass(hint):
        hints = typing.get_type_hints(hint)
        names = [field.name for field in dataclasses.fields(hint)]
        return _Shape(keys={fold(name): (yaml_key(name), _shape(hints[name])) for name in names})
    return _Shape(scalar=True)


def _conform(shape: _Shape, part: Document, key: str, problems: list[Problem]) -> Any:
    """Convert a document to plain data, with keys and choices spelt as the type spells them."""
    content = part.content
    if item := shape if shape.is_free and isinstance(content, list) else shape.item:
        return [_conform(item, each, key, problems) for each in part.items]
    if (value := shape if shape.is_free else shape.value) and isinstance(content, dict):
        return {name: _conform(value, each, name, problems) for name, each in content.items()}
    if shape.is_free:
        return content
    if shape.keys and isinstance(content, dict):
        return _conform_keys(shape, content, problems)
    if shape.scalar and isinstance(content, str):
        return _choice(shape, part, key, problems) if shape.choices else content
    problems.append(_wrong_form(shape, part, key))
    return None


def _choice(shape: _Shape, part: Document, key: str, problems: list[Problem]) -> str | None:
    written, known = str(part.content)[:60], shape.choices.values()
    if fold(written) not in shape.choices:
        advice = f"{closest(written, known)} The choices are {', '.join(known)}.".lstrip()
        problems.append(part.problem("bad-value", f"`{key}` cannot be `{written}`.", advice))
    return shape.choices.get(fold(written))


def _conform_keys(
    shape: _Shape, content: dict[str, Document], problems: list[Problem]
) -> dict[str, Any]:
    data = {}
    for written, part in content.items():
        if fold(written) not in shape.keys:
            message = f"Unknown key `{written[:60]}`."
            problems.append(part.problem("unknown-key", message, _key_advice(shape, written)))
        elif part.content is not None:
            key, inner = shape.keys[fold(written)]
            data[key] = _conform(inner, part, key, problems)
    return data


def _key_advice(shape: _Shape, written: str) -> str:
    for key, inner in shape.keys.values():
        if fold(written) in (inner.item or inner).keys:
            return f"It belongs under `{key}`: indent it there."
    return closest(written, shape.key_names) or f"The keys are {', '.join(shape.key_names)}."


def _wrong_form(shape: _Shape, part: Document, key: str) -> Problem:
    subject = f"`{key}`" if key else "This"
    found = _FORMS.get(type(part.content), "nothing" if part.content is None else "text")
    if shape.value:
        advice = "Write `name: value` lines."
        return part.problem("bad-value", f"{subject} must be a mapping, not {found}.", advice)
    if not shape.scalar:
        advice = f"Write `key: value` lines. The keys are {', '.join(shape.key_names)}."
        return part.problem("bad-value", f"{subject} must be a mapping, not {found}.", advice)
    advice = f"If it is text with a colon or a bracket in it: {QUOTE_IT.lower()}"
    return part.problem("bad-value", f"{subject} must be a single value, not {found}.", advice)


def _explain(detail: Any, document: Document) -> Problem:
    part = document.nearest(*detail["loc"])
    key = next((step for step in reversed(detail["loc"]) if isinstance(step, str)), "")
    if detail["type"] == "missing":
        message = f"The key `{key}` is missing or empty."
        return part.problem("missing-key", message, f"Add `{key}:` and its value.")
    expected = _EXPECTED.get(detail["type"].partition("_")[0])
    advice = f"Write {expected}." if expected else f"{detail['msg']}."
    return part.problem("bad-value", f"`{key}` cannot be `{str(detail['input'])[:60]}`.", advice)
