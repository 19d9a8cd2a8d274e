import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elf.compiler.naming import is_safe_name, slug
from elf.compiler.parse import parse_entries
from elf.compiler.writer import WhollyPrivateError, add_entry, body_from, remove_entry
from elf.model.entries import Guard, Kind, Memory, Rule, When
from elf.model.errors import ElfError, UsageError
from elf.syntax.yaml.writer import to_data, to_yaml

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"


def entries_of(project, name):
    file = f".opencode/elf/{name}"
    data = (project.root / file).read_bytes()
    return parse_entries(data, name=name, origin="project", file=file).entries


def written(project):
    return sorted(path.name for path in project.workspace.entries.rglob("*") if path.is_file())


AWKWARD = [
    " #",
    ": ",
    "\n",
    "\t",
    " ",
    "null",
    "~",
    "“",
    "”",
    ", ",
    "---",
    "\u2028",
    "\ufeff",
    "🚀",
]
TEXTS = st.lists(st.sampled_from([*AWKWARD, *"*&!|>'\"\\{}[]%@`-?a1\r"]), min_size=1).map("".join)


@given(TEXTS.filter(str.strip))
def test_any_text_is_read_back_as_it_was_written(text):
    memory = Memory(text=text, cues=(text,), tags=(text, "no"))
    data = to_yaml(memory).encode()
    parsed = parse_entries(data, name="memories/a.yaml", origin="project", file="a")
    assert parsed.problems == ()
    assert parsed.entries[0].body == memory


def test_a_file_reads_as_a_person_would_write_it():
    when = When(command=("rm",), all_flags=(("-r", "-R"), ("-f",)), paths=("*.py",))
    guard = Guard(text="One.\nTwo.", why="See #12", when=(when,), action="warn")
    assert to_yaml(guard).splitlines() == [
        "text: |-",
        "  One.",
        "  Two.",
        "when:",
        "  command: rm",
        "  all_flags:",
        "    - [-r, -R]",
        "    - -f",
        "  paths:",
        "    - '*.py'",
        "action: warn",
        "why: 'See #12'",
    ]
    assert body_from(Kind.GUARD, to_data(guard)) == guard


@given(st.text() | st.sampled_from(["CON", "nul", "com1", "../../x", "a" * 500]))
def test_every_slug_is_a_safe_name(text):
    assert is_safe_name(slug(text))


def test_a_slug_is_the_words_and_differs_whenever_words_were_left_out():
    assert slug("Don't serve the café's crème!") == "dont-serve-the-cafes-creme"
    start = "Before you open a pull request against the main branch, always run "
    assert slug(start + "ruff") != slug(start + "mypy")
    assert slug("金额用整数") != slug("不要提交密钥")


def test_adding_twice_writes_once_and_a_namesake_gets_a_number(project):
    first = add_entry(project.workspace, Rule(text="Use tabs."))
    assert add_entry(project.workspace, Rule(text="Use tabs.")) == first
    assert add_entry(project.workspace, Rule(text="Use tabs!")).id == "rules/use-tabs-2"
    assert written(project) == ["use-tabs-2.yaml", "use-tabs.yaml"]


@pytest.mark.parametrize(
    ("name", "content"),
    [("Money.YML", "text: a"), ("all.yaml", "- id: MONEY\n  text: a"), ("money.yaml", "\tbroken")],
)
def test_a_name_is_taken_by_any_case_extension_or_list(project, name, content):
    project.entry(f"rules/{name}", content)
    with pytest.raises(ElfError, match=f"taken by .*{name}"):
        add_entry(project.workspace, Rule(text="b"), name="money", exact=True)
    assert add_entry(project.workspace, Rule(text="b"), name="money").id == "rules/money-2"


@pytest.mark.parametrize("name", ["../x", "/x", "a/../../x", "a\\..\\x", "C:x", "aux", ".x", ""])
def test_no_name_leads_out_of_the_folder(project, name):
    with pytest.raises(UsageError, match="cannot be an id"):
        add_entry(project.workspace, Rule(text="a"), name=name, exact=True)
    path = project.root / add_entry(project.workspace, Rule(text="a"), name=name).file
    assert path.resolve().is_relative_to(project.workspace.entries / "rules")


@pytest.mark.parametrize("link", [".opencode", ".opencode/elf", ".opencode/elf/rules"])
def test_no_link_leads_a_write_or_a_removal_outside(project, tmp_path, link):
    (outside := tmp_path / "outside").mkdir()
    (project.root / link).parent.mkdir(parents=True, exist_ok=True)
    (project.root / link).symlink_to(outside)
    theirs = project.entry("rules/theirs.yaml", "text: a")
    with pytest.raises(ElfError, match="own folders"):
        add_entry(project.workspace, Rule(text="b"))
    with pytest.raises(ElfError, match="own folders"):
        remove_entry(project.workspace, *entries_of(project, "rules/theirs.yaml"))
    assert list(outside.rglob("*.yaml")) == [theirs.resolve()]


def test_removing_a_linked_file_removes_only_the_link(project):
    target = project.write("notes.yaml", "text: a")
    link = project.entry("rules/b.yaml", "text: b").with_name("a.yaml")
    link.symlink_to(target)
    remove_entry(project.workspace, *entries_of(project, "rules/a.yaml"))
    assert target.exists()
    assert written(project) == ["b.yaml"]


def test_text_name_and_comment_are_redacted(project):
    memory = Memory(text=f"Use {TOKEN} <private>at home</private>", cues=(TOKEN,))
    entry = add_entry(project.workspace, memory, comment=f"From {TOKEN}\ntext: x")
    everything = entry.file + (project.root / entry.file).read_text("utf-8")
    assert TOKEN[4:12].lower() not in everything.lower()
    assert "home" not in everything
    assert entry.body.text == "Use [REDACTED] [REDACTED]"


def test_nothing_is_written_for_private_text_a_secret_trigger_or_a_bad_body(project):
    with pytest.raises(WhollyPrivateError):
        add_entry(project.workspace, Rule(text="<private>mine"))
    with pytest.raises(UsageError, match="secret"):
        add_entry(project.workspace, Guard(text="a", when=(When(args=(TOKEN,)),)))
    with pytest.raises(UsageError, match="regex"):
        add_entry(project.workspace, Guard(text="a", when=(When(args=("(",)),)))
    assert written(project) == []


def test_a_write_that_fails_leaves_no_part_of_a_file(project, monkeypatch):
    def full_disk(_descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        add_entry(project.workspace, Rule(text="a"))
    assert written(project) == []


ITEMS = {
    "a": "- id: a\n  text: 'é'   # odd spacing\n",
    "b": "-\n  id: b\n  # inside b\n  text: |\n    b\n\n    # text\n",
    "c": "- {id: c, text: c}\n",
}
LIST = "# Header\n{a}# About b\n{b}# About c\n{c}# Footer\n"


@pytest.mark.parametrize("gone", ITEMS)
@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_removing_from_a_list_leaves_every_other_byte(project, gone, saved):
    path = project.entry("rules/all.yaml", saved(LIST.format(**ITEMS)))
    entry = next(e for e in entries_of(project, "rules/all.yaml") if e.id == f"rules/{gone}")
    remove_entry(project.workspace, entry)
    assert path.read_bytes() == saved(LIST.format(**{**ITEMS, gone: ""}))


@pytest.mark.parametrize(
    ("content", "kept"),
    [
        ("# note\n[{id: a, text: a}, {id: b, text: b}]", "# note"),
        ("# note\n- id: a\n  text: &t b\n- id: b\n  text: *t", "# note"),
        ("id: a\ntext: a\n---\n# note\nid: b\ntext: b", "# note"),
        (
            "- id: a\n  text: a\n- id: x\n\ttext: broken\n- id: b\n  text: b",
            "- id: x\n\ttext: broken",
        ),
    ],
)
def test_removing_from_an_unusual_list_keeps_the_rest(project, content, kept):
    path = project.entry("rules/all.yaml", content.encode())
    remove_entry(project.workspace, entries_of(project, "rules/all.yaml")[0])
    assert [(e.id, e.body.text) for e in entries_of(project, "rules/all.yaml")] == [
        ("rules/b", "b")
    ]
    assert kept in path.read_text("utf-8")
