import json

import pytest

from elf.recall.cues import CUE_REQUEST
from tests.support.project import ids

CUES = ["squares on the sticker", 'it says "no": #3, again']
ADDED = ["cues:", '  - "squares on the sticker"', '  - "it says \\"no\\": #3, again"']


def cues_mode(engine, **args):
    return engine.ask("agent_tool", name="elf", args={"mode": "cues", **args})["text"]


def added(indent="", newline="\n"):
    return "".join(f"{indent}{line}{newline}" for line in ADDED)


def write(project, data):
    file = project.root / ".opencode/elf/memories/font.yaml"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data if isinstance(data, bytes) else data.encode())
    return file


def test_memories_are_listed_until_they_have_cues_and_are_then_found_by_them(project, engine):
    project.entry("memories/font.yaml", "text: Labels need the Noto font.")
    project.entry("memories/cued.yaml", "text: Store cents.\ncues: [prices]")
    project.entry("memories/off.yaml", "text: Old.\nenabled: false")
    saved = engine.ask("agent_tool", name="mem_save", args={"text": "The osprey nests in March."})
    private = next(word for word in saved["text"].split() if ":" in word).rstrip(".")
    listing = cues_mode(engine)
    assert all(text in listing for text in ("2 of the 2", "memories/font", private, CUE_REQUEST))
    answer = cues_mode(engine, cues={"memories/font": CUES, private: ["fish hawk breeding"]})
    assert "2 of 2" in answer
    assert cues_mode(engine) == "Every memory has cues."
    assert ids(engine.ask("prompt", text="why squares on the sticker?")) == ["memories/font"]
    assert ids(engine.ask("prompt", text="when is fish hawk breeding?")) == [private]


@pytest.mark.parametrize(
    ("before", "after", "indent"),
    [
        ("# Why.\ntext:   Noto.  # really\n", "\n# The end.\n", ""),
        ("---\ntext: |\n  Noto.\n  # no comment\n", "", ""),
        ("- id: font\n  text: Noto.\n", "\n# Next.\n- {id: b, text: B.}\n", "  "),
        ("  - {id: b, text: B.}\n  -   text: Noto.\n      id: font\n", "", "      "),
        ("id: font\ntext: Noto.\n", "---\nid: b\ntext: B.\n", ""),
    ],
)
def test_only_lines_are_added(project, engine, before, after, indent):
    file = write(project, before + after)
    assert "1 of 1" in cues_mode(engine, cues={"font": CUES})
    assert file.read_text() == before + added(indent) + after


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_is_saved_as_it_was(project, engine, encoding):
    file = write(project, "# Café\r\ntext: Noto.".encode(encoding))
    cues_mode(engine, cues=json.dumps({"memories/font": CUES}))
    assert file.read_bytes() == ("# Café\r\ntext: Noto.\r\n" + added("", "\r\n")).encode(encoding)


@pytest.mark.parametrize(
    ("text", "had"),
    [
        ("text: Noto.  # kept\ncues:\n  - boxes\n", ["boxes"]),
        ("text: Noto.  # kept\ncues: boxes\n", ["boxes"]),
        ("text: Noto.  # kept\ncues: []\n", []),
        ("# kept\n- {id: font, text: Noto.}\n- {id: b, text: B.}\n", []),
    ],
)
def test_any_layout_keeps_its_comments_and_its_cues(project, engine, text, had):
    file = write(project, text)
    for _ in range(2):
        assert "1 of 1" in cues_mode(engine, cues={"font": CUES})
    assert "# kept" in file.read_text()
    assert project.json("show", "font")["cues"] == [*had, *CUES]


def test_an_edit_that_would_drop_a_comment_is_refused(project, engine):
    text = "text: Noto.\ncues: [  # kept\n  boxes,  # too\n  tofu\n]\n"
    file = write(project, text)
    assert "Edit .opencode/elf/memories/font.yaml" in cues_mode(engine, cues={"font": CUES})
    assert file.read_text() == text


def test_a_mistake_costs_only_its_own_memory_and_secrets_are_not_written(project, engine):
    file = write(project, "text: Noto.\n")
    project.entry("memories/other.yaml", "text: Other.")
    project.entry("rules/money.yaml", "text: Store cents.")
    token = "ghp_" + "a1B2" * 9
    given = {"gone": CUES, "rules/money": CUES, "other": [3], "private:memories/0": CUES}
    answer = cues_mode(engine, cues={**given, "font": [f"log in with {token}"]})
    assert "1 of 5" in answer
    assert all(f"Error: {id} " in answer for id in given)
    assert "log in with" in file.read_text()
    assert token not in file.read_text()
    assert cues_mode(engine, cues=CUES).startswith("Error: This mode takes `cues`, a mapping")
