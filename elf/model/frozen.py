"""Define frozen dataclasses that are quick to import.

`dataclass(frozen=True)` writes and compiles six methods for each class, which took a quarter of a
hook's time. These classes share one set of methods, and are ordinary dataclasses otherwise.
"""

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(*, kw_only: bool = False) -> Callable[[type[T]], type[T]]:
    """Return a class decorator that stands for `dataclass(frozen=True)`."""

    def decorate(cls: Any) -> Any:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` works one out, slowly
        dataclass(cls, init=False, repr=False, eq=False, kw_only=kw_only)
        cls.__init__, cls.__repr__ = _initializer(cls), _repr
        cls.__eq__, cls.__hash__ = _comparers(cls)
        cls.__setattr__ = cls.__delattr__ = _refuse
        return cls

    return decorate


def _initializer(cls: Any) -> Callable[..., None]:
    defaults = {each.name: each.default for each in fields(cls)}
    positional = [each.name for each in fields(cls) if not each.kw_only]
    factories = {each.name: each.default_factory for each in fields(cls) if each.default is MISSING}

    def initialize(self: object, /, *ordered: object, **given: object) -> None:
        count = len(ordered) + len(given)
        if ordered:
            given.update(zip(positional, ordered, strict=False))
        values = vars(self)
        values.update(defaults, **given)
        if len(given) != count or len(values) != len(defaults):
            raise TypeError(f"{cls.__name__}() got an unexpected argument")
        for name, factory in factories.items():
            if name not in given:
                if factory is MISSING:
                    raise TypeError(f"{cls.__name__}() needs the argument {name!r}")
                values[name] = factory()

    return initialize


def _comparers(cls: Any) -> tuple[Callable[[Any, Any], Any], Callable[[Any], int]]:
    key = attrgetter(*(each.name for each in fields(cls) if each.compare))

    def equals(self: object, other: object) -> Any:
        return key(self) == key(other) if type(other) is type(self) else NotImplemented

    return equals, lambda self: hash(key(self))


def _repr(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _refuse(self: object, name: str, value: object = None) -> None:
    raise FrozenInstanceError(f"cannot change field {name!r}")
