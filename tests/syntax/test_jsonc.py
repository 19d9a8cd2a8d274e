import json

import pytest
from hypothesis import given, note
from hypothesis import strategies as st

from elf.syntax.jsonc import Jsonc, JsonError

GAPS = st.lists(st.sampled_from([" ", "\n", "\r\n", "\t", "// a, ]\n", '/* "b" */']), max_size=3)
SCALARS = st.sampled_from(
    ["1e+5", "-0.5", "null", '"http://a/*b*/"', '"é\\",]"', "[]", '{"k":[1]}']
)


@st.composite
def documents(draw):
    def gap():
        return "".join(draw(GAPS))

    def joined(items):
        trailing = "," if items and draw(st.booleans()) else ""
        return ",".join(gap() + item + gap() for item in items) + trailing + gap()

    members = [f'"other"{gap()}:{draw(SCALARS)}'] * draw(st.integers(0, 1))
    members.append(f'"list":{gap()}[{joined(draw(st.lists(SCALARS, max_size=3)))}]')
    bom = draw(st.sampled_from(["", "\ufeff"]))
    text = f"{bom}{gap()}{{{joined(draw(st.permutations(members)))}}}{gap()}"
    note(repr(text))
    return Jsonc(text.encode(), "f")


def comments(document):
    return document.data.count(b"// a, ]"), document.data.count(b'/* "b" */')


@given(documents())
def test_appending_changes_one_value_and_removing_gives_the_bytes_back(document):
    items = document.get("list")
    longer = document.with_item(("list",), ["new", {}])
    assert longer.value == {**document.value, "list": [*items, ["new", {}]]}
    restored = longer.without("list", len(items))
    assert (restored.value, comments(restored)) == (document.value, comments(document))
    assert restored.data == document.data or not items


@given(documents())
def test_missing_objects_and_lists_are_made(document):
    longer = document.with_item(("a", "b"), {"text": "long " * 20})
    assert longer.value == {**document.value, "a": {"b": [{"text": "long " * 20}]}}
    assert longer.without("a").data == document.data


@given(documents())
def test_removing_any_item_keeps_the_others_and_every_comment(document):
    items = document.get("list")
    for index in range(len(items)):
        shorter = document.without("list", index)
        assert shorter.value == {**document.value, "list": items[:index] + items[index + 1 :]}
        assert comments(shorter) == comments(document)


def test_an_addition_follows_the_files_style():
    before = b'{\r\n\t"list": [\r\n\t\t"a" // why\r\n\t],\r\n}\r\n'
    after = Jsonc(before, "f").with_item(("list",), "b").with_item(("more",), 1)
    assert after.data == (
        b'{\r\n\t"list": [\r\n\t\t"a", // why\r\n\t\t"b"\r\n\t],\r\n\t"more": [1],\r\n}\r\n'
    )


def test_of_two_equal_keys_the_last_is_edited():
    edited = Jsonc(b'{"list": [1], "list": [2]}', "f").with_item(("list",), 3)
    assert json.loads(edited.data) == {"list": [2, 3]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'// one\n{"a": 1\n"b": 2}', "f:3: Not valid JSON"),
        (b"[]", "f:1: The file must hold one JSON object"),
        (b'{\n"list": "a"}', "f:2: `list` must be an array"),
        (b'{\n"list": null}', "f:2: `list` must be an array"),
    ],
)
def test_what_cannot_be_edited_is_refused_with_its_line(data, message):
    with pytest.raises(JsonError, match=message):
        Jsonc(data, "f").with_item(("list",), 1)
