"""What a person is told when an id names no entry."""

import pytest


@pytest.mark.parametrize(
    ("id", "hint"),
    [
        ("rules/broken", ".opencode/elf/rules/broken.yaml:1: Unknown key `txet`."),
        ("Broken", ".opencode/elf/rules/broken.yaml:1: Unknown key `txet`."),
        ("money", "Did you mean rules/store-money-as-integer-cents?"),
        ("rules/store-mony-as-integer-cents", "Did you mean rules/store-money-as-integer-cents?"),
        ("zebra", "`elf list` shows them all."),
    ],
)
def test_an_unknown_id_gets_its_cause_or_a_hint(project, id, hint):
    project.entry("rules/broken.yaml", "txet: Write tests.")
    project.entry("rules/store-money-as-integer-cents.yaml", "text: Store money as integer cents.")
    result = project.elf("show", id)
    assert result.exit_code == 1
    assert f"There is no entry {id}. {hint}" in result.stderr


def test_remove_takes_several_ids_and_a_wrong_one_removes_none(project):
    file = project.entry("rules/all.yaml", "".join(f"- {{id: {x}, text: {x}}}\n" for x in "abc"))
    assert project.elf("remove", "rules/a", "rules/nope").exit_code == 1
    removed = project.json("remove", "rules/a", "c", "a")
    assert [each["id"] for each in removed] == ["rules/a", "rules/c"]
    assert file.read_text() == "- {id: b, text: b}\n"
