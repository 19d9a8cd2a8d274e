"""`frozen` gives what `dataclass(frozen=True)` does."""

import pickle
from dataclasses import FrozenInstanceError, dataclass, field, replace
from functools import cached_property

import pytest

from elf.model.frozen import frozen


@frozen()
class Point:
    x: int
    y: int = 0
    tags: tuple = field(default_factory=tuple)
    note: str = field(default="", compare=False, repr=False)

    @cached_property
    def total(self):
        return self.x + self.y


@frozen(kw_only=True)
class Named(Point):
    name: str


def test_it_is_shown_as_a_dataclass_is():
    fields = {"__annotations__": {"x": int, "y": int, "tags": tuple}}
    standard = dataclass(frozen=True)(type("Point", (), fields))
    assert repr(Point(1, tags=("a",), note="n")) == repr(standard(1, 0, ("a",)))


def test_fields_keep_their_order_however_they_are_given():
    values = vars(Named(name="n", y=2, x=1))
    assert list(values.items()) == [("x", 1), ("y", 2), ("tags", ()), ("note", ""), ("name", "n")]


def test_equality_goes_by_the_type_and_the_compared_fields():
    point = Point(1, 2, note="a")
    assert point.total == 3
    assert {point, Point(y=2, x=1), pickle.loads(pickle.dumps(point))} == {point}
    assert point != replace(point, y=3)
    assert point != Named(1, 2, name="")


@pytest.mark.parametrize(
    ("ordered", "named"),
    [((), {"name": ""}), ((1,), {}), ((1,), {"x": 1, "name": ""}), ((1,), {"name": "", "z": 1}),
     ((1, 2, (), "", "name"), {})],
)  # fmt: skip
def test_wrong_arguments_are_refused(ordered, named):
    with pytest.raises(TypeError):
        Named(*ordered, **named)


def test_a_field_cannot_be_changed():
    with pytest.raises(FrozenInstanceError):
        Point(1).x = 2
    with pytest.raises(FrozenInstanceError):
        del Point(1).x
