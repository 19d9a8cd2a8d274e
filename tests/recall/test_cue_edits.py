import pytest

from elf.learning.drafts.candidates import for_correction
from elf.model.learnings import Learning
from tests.recall.test_cues import cues_mode, write


@pytest.mark.parametrize(("value", "had"), [("", ""), (" []", ""), (" boxes", '"boxes", ')])
def test_only_the_line_of_the_cues_changes(project, engine, value, had):
    layout = "# Why.\r\n---\r\ntext:   Noto.\r\ncues:{}  # more\r\n# The end.\r\n"
    file = write(project, layout.format(value))
    assert "1 of 1" in cues_mode(engine, cues={"font": ["tofu"]})
    assert file.read_bytes().decode() == layout.format(f' [{had}"tofu"]')


@pytest.mark.parametrize("indent", ["", "  "])
def test_a_list_of_several_lines_is_extended(project, engine, indent):
    file = write(project, f"text: Noto.\ncues:\n{indent}- boxes\n")
    assert "1 of 1" in cues_mode(engine, cues={"font": ["tofu"]})
    assert file.read_text() == 'text: Noto.\ncues:\n  - boxes\n  - "tofu"\n'


def test_a_correction_keeps_its_cues_in_a_draft():
    fields = {"original": "tabs", "corrected": "spaces", "first_at": 0, "last_at": 0}
    said = Learning(id="a", kind="correction", key="a", text="Spaces.", cues=("indent",), **fields)
    assert for_correction(said, [])[-1].cues == ("indent",)
