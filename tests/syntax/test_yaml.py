import codecs
import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elf.compiler.parse import parse_entries
from elf.model.entries import Example, Guard, Heuristic, Memory, Rewrite, Rule, When
from elf.syntax.yaml.reader import MAX_FILE_BYTES

GUARD = """\
text: Déploys go through CI – always.
when:
  command: fly deploy
  flags: [--now, -9]
action: warn
why: |
  One.
  Two.
"""


def parse(content, name="rules/a.yaml"):
    data = content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode()
    return parse_entries(data, name=name, origin="project", file=name)


def body(content, name="rules/a.yaml"):
    parsed = parse(content, name)
    assert parsed.problems == ()
    (entry,) = parsed.entries
    return entry.body


def findings(parsed):
    return [(problem.line, problem.code) for problem in parsed.problems]


SAVED_AS = {
    "clean": GUARD.encode(),
    "bom": codecs.BOM_UTF8 + GUARD.encode(),
    "two boms": codecs.BOM_UTF8 * 2 + GUARD.encode(),
    "crlf": GUARD.replace("\n", "\r\n").encode(),
    "crlf converted twice": GUARD.replace("\n", "\r\r\n").encode(),
    "cr": GUARD.replace("\n", "\r").encode(),
    "utf-16": GUARD.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be with bom": codecs.BOM_UTF16_BE + GUARD.encode("utf-16-be"),
    "utf-32": GUARD.encode("utf-32"),
    "cp1252": GUARD.encode("cp1252"),
    "ctrl-z": GUARD.encode() + b"\x1a",
    "no last newline": GUARD.rstrip().encode(),
    "document marks": f"%YAML 1.2\n---\n{GUARD}...\n".encode(),
    "empty documents": f"---\n# note\n---\n{GUARD}---\n".encode(),
    "indented": textwrap.indent(GUARD, "    ").encode(),
    "a line of tabs": GUARD.replace("when:", "\t\nwhen:").encode(),
    "letter case": GUARD.replace("text", "Text").replace("action: warn", "ACTION: Warn").encode(),
    "empty optional keys": f"{GUARD}tags:\ninstead: ~\n".encode(),
}


@pytest.mark.parametrize("data", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_means_the_same_however_it_was_saved(data):
    assert body(data, "guards/a.yml") == Guard(
        text="Déploys go through CI – always.",
        when=(When(command=("fly deploy",), flags=("--now", "-9")),),
        action="warn",
        why="One.\nTwo.",
    )


def test_scalars_are_typed_by_the_schema_and_not_by_their_looks():
    found = body(
        "text: 3.10\ncues: [no, 503, 0123456, null, 2024-01-02]\nenabled: No", "memories/a.yaml"
    )
    cues = ("no", "503", "0123456", "null", "2024-01-02")
    assert found == Memory(text="3.10", cues=cues, enabled=False)


def test_flow_lists_of_yaml_1_2_are_read():
    found = body("text: x\ncues: [npm run test:unit, why does it fail?]", "memories/a.yaml")
    assert found.cues == ("npm run test:unit", "why does it fail?")


def test_json_is_read_with_its_escaped_emoji():
    assert body(json.dumps({"text": "Ship 🚀"})).text == "Ship 🚀"


def test_keys_and_choices_take_any_case_and_separator():
    content = "From: a\nTO: b\ntarget: Commit_Message"
    assert body(content, "rewrites/a.yaml") == Rewrite(
        from_=("a",), to="b", target="commit-message"
    )
    content = "text: x\nwhen: {Command: rm, unlessFlags: -i, all-flags: [[-r, -R], -f]}"
    when = When(command=("rm",), unless_flags=("-i",), all_flags=(("-r", "-R"), ("-f",)))
    assert body(content, "heuristics/a.yaml") == Heuristic(text="x", when=(when,))


def test_examples_are_strings_or_mappings():
    found = body("text: x\nwhen: {command: a}\nexamples: {match: [a, {Path: b}]}", "guards/a.yaml")
    assert found.examples.match == ("a", Example(path="b"))


SLIPS = [
    ("text: x\nwhen:\n\tcommand: a", 3, "tab", "spaces"),
    ("text: x\nwhen:\n  command: a\n\tflags: -f", 4, "tab", "spaces"),
    ("text: x\nwhen: {command: a}\ntext: y", 3, "duplicate-key", "line 1"),
    ("text: x\nwhen: {command: a}\nTEXT: y", 3, "duplicate-key", "line 1"),
    ("txet: x\nwhen: {command: a}", 1, "unknown-key", "`text`"),
    ("text: x\nwhen:\n  comand: a", 3, "unknown-key", "`command`"),
    ("text: x\nwhen:\ncommand: a", 3, "unknown-key", "under `when`"),
    ("text: x\nwhen: {command: a}\non: push", 3, "unknown-key", "The keys are"),
    ("text: x\nwhen:\n  paths: *.py", 3, "unquoted-glob", "quotes"),
    ("text: x\nwhen:\n  paths: [a, **/b]", 3, "unquoted-glob", "quotes"),
    ("text: x\nwhen:\n  paths:\n    - *_test", 4, "unquoted-glob", "quotes"),
    ("text: x\nwhen:\n  paths: *", 3, "unquoted-glob", "quotes"),
    ("why: a\n<<<<<<< HEAD\ntext: x\n=======\ntext: y\n>>>>>>> b", 2, "merge-conflict", "Resolve"),
    ("text: |\n  x\n=======\n  y\n", 3, "merge-conflict", "Resolve"),
    ('text: x\nwhen:\n  args: "\\bword\\b"', 3, "control-character", "single quotes"),
    ('text: x\nwhen:\n  args: "\\d+"', 3, "backslash", "single quotes"),
    ('text: x\nwhen:\n  paths: "src\\new"', 3, "control-character", "`\\n`"),
    ('why: x\ntext: "\\ud83d"', 2, "control-character", "ud83d"),
    ("why: x\ntext: a\0b", 2, "control-character", "U+0000"),
    ("why: x\ntext: Note: never", 2, "unquoted-colon", "quotes"),
    ("why: x\ntext: Note:", 2, "unquoted-colon", "quotes"),
    ("why: x\ntext: `make` first", 2, "unquoted-symbol", "quotes"),
    ("why: x\ntext: {{ name }}", 2, "unquoted-symbol", "quotes"),
    ("why: x\ntext: [WIP] never", 2, "unquoted-symbol", "quotes"),
    ("why: x\ntext: !important Never", 2, "tag", "quotes"),
    ("text: !!python/object/apply:os.getcwd []", 1, "tag", "quotes"),
    ("why: x\ntext: 'Don't'", 2, "stray-quote", "''"),
    ('why: x\ntext: "make" first', 2, "stray-quote", "whole value"),
    ('why: x\ntext: "Never\ntags: a', 2, "unclosed-quote", "closing"),
    ("why: x\ntags: [a, b\ntext: x", 2, "unclosed-bracket", "Close"),
    ("why: x\ntext:Never\ntags: a", 2, "missing-space", "space"),
    ("text: x\nwhen:\n\xa0\xa0command: a", 3, "odd-space", "U+00A0"),
    ("text: x\nwhen:\n  command: fly\xa0deploy", 3, "odd-space", "U+00A0"),
    ("why: x\ntext:\xa0x\ntags: a", 2, "odd-space", "U+00A0"),
    ("```yaml\ntext: x\n```", 1, "code-fence", "Delete"),
    ("text: x\nwhen:\n  command: “fly deploy”", 3, "curly-quotes", "straight"),
    ("text: x\nwhen: {command: a}\naction: blok", 3, "bad-value", "`block`"),
    ("text: x\nwhen: {command: a}\nenabled: maybe", 3, "bad-value", "true or false"),
    ("when: {command: a}\ntext: [a]", 2, "bad-value", "single value"),
    ("text: x\nwhen: fly deploy", 2, "bad-value", "mapping"),
    ("Never deploy.", 1, "bad-value", "mapping"),
    ("# note\ntext: x", 2, "missing-key", "`when`"),
    ("when: {command: a}\ntext: ' '", 2, "missing-key", "empty"),
    ("text: x\nwhen:\n  - command: a\n  - args:\n      - a\n      - (", 6, "bad-regex", "RE2"),
    ("text: x\nwhen:\n  command: a\n  builtin: b", 4, "unknown-key", "own guards"),
    ("text: x\nwhen: {command: a}\nid: ../../b", 3, "bad-id", "slash"),
    (GUARD.encode("utf-16-le"), 1, "control-character", "UTF-8"),
    (GUARD.encode("utf-16-be"), 1, "control-character", "UTF-8"),
]


@pytest.mark.parametrize(("content", "line", "code", "words"), SLIPS)
def test_a_slip_is_named_with_its_line_and_a_suggestion(content, line, code, words):
    data = content if isinstance(content, bytes) else content.encode()
    parsed = parse(data, "guards/a.yaml")
    assert parsed.entries == ()
    assert findings(parsed) == [(line, code)]
    assert parsed.problems[0].suggestion
    assert words in str(parsed.problems[0])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Fix bug #12 before a release.", "Fix bug #12 before a release."),
        ("Ask in #deploys first", "Ask in #deploys first"),
        ("Déjà vu 🚀. #12 has more", "Déjà vu 🚀. #12 has more"),
        ("Start a comment with # and a space", "Start a comment with # and a space"),
        ("#1 rule: be kind", "#1 rule: be kind"),
        ("Fix bug\n  #12 first", "Fix bug #12 first"),
    ],
)
@pytest.mark.parametrize("has_c_parser", [True, False])
def test_text_cut_short_by_a_hash_fails_the_check_but_is_not_lost(
    written, meant, has_c_parser, monkeypatch
):
    if not has_c_parser:
        monkeypatch.setattr("elf.syntax.yaml.reader.CParser", None)
    parsed = parse(f"text: {written}\nwhy: x".encode())
    assert [(p.line, p.code, p.severity) for p in parsed.problems] == [(1, "cut-text", "error")]
    assert parsed.entries[0].body.text == meant


@pytest.mark.parametrize("line", ["Never use # in a name", "Never use  #comment"])
def test_a_hash_that_may_be_either_is_a_comment_with_a_warning(line):
    parsed = parse(f"text: {line}")
    assert [(p.code, p.severity) for p in parsed.problems] == [("cut-text", "warning")]
    assert parsed.entries[0].body.text == "Never use"


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("text: Use cents. # says finance", "Use cents."),
        ("text: Use cents  # says finance", "Use cents"),
        ("text: 'Use cents' #says finance", "Use cents"),
        ("text: Use cents\n#why: gone\nenabled: true #for now", "Use cents"),
        ("text: Use C# and a#b", "Use C# and a#b"),
        ("text: | # note\n  Fix #12\n  #13 too\n", "Fix #12\n#13 too"),
    ],
)
def test_an_ordinary_comment_just_works(content, text):
    assert body(content).text == text


def test_words_lost_to_an_anchor_or_joined_by_commas_get_a_warning():
    parsed = parse("text: &mut is banned\nwhen: {keywords: x}", "heuristics/a.yaml")
    assert findings(parsed) == [(1, "unquoted-symbol")]
    parsed = parse("text: x\nwhen:\n  keywords: deploy, release", "heuristics/a.yaml")
    assert findings(parsed) == [(3, "comma-list")]
    assert len(parsed.entries) == 1


@pytest.mark.parametrize("content", ["", "# later\n", "---\n", "[]", "{}"])
def test_an_empty_file_is_only_a_warning(content):
    (problem,) = parse(content).problems
    assert (problem.code, problem.severity) == ("empty", "warning")


@pytest.mark.parametrize(
    "content", ["- id: one\n  text: a\n- id: 2\n  text: b", "id: one\ntext: a\n---\nID: 2\ntext: b"]
)
def test_ids_in_a_list_or_in_several_documents_replace_the_stem(content):
    entries = parse(content, "Rules/db/all.YML").entries
    assert [(entry.id, entry.body.text) for entry in entries] == [
        ("rules/db/one", "a"),
        ("rules/db/2", "b"),
    ]


@pytest.mark.parametrize(
    ("middle", "line", "code"),
    [
        ("- id: b\n  txt: b", 5, "unknown-key"),
        ("- id: b\n\ttext: b", 5, "tab"),
        ("- id: b\n  text: b: c", 5, "unquoted-colon"),
        ("- id: b\n  text: 'b", 5, "unclosed-quote"),
        ("- id: b\n  text: b\n  text: c", 6, "duplicate-key"),
        (
            "- id: b\n<<<<<<< a\n  text: b\n=======\n- id: d\n  text: d\n>>>>>>> b",
            5,
            "merge-conflict",
        ),
        ("- text: b", 4, "missing-id"),
        ("- id: A\n  text: b", 4, "duplicate-id"),
        ("- just words", 4, "bad-value"),
    ],
)
def test_one_bad_entry_in_a_list_skips_only_itself(middle, line, code):
    parsed = parse(f"# note\n- id: a\n  text: a\n{middle}\n- id: c\n  text: c\n".encode())
    assert [entry.id for entry in parsed.entries] == ["rules/a", "rules/c"]
    assert findings(parsed) == [(line, code)]


def test_aliases_and_merge_keys_are_expanded():
    content = """
        - &base
          id: a
          text: a
          tags: &tags [x]
        - <<: *base
          id: b
        - {id: c, text: c, tags: *tags}
    """
    assert [entry.body for entry in parse(content).entries] == [
        Rule(text=text, tags=("x",)) for text in "aac"
    ]


def laughs(levels, width):
    lines = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * width)}]" for n in range(1, levels)]
    return "\n".join(["k0: &k0 [ha]", *lines])


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda: "text: " + "[" * 30_000, "too-deep"),
        (lambda: "- " * 30_000 + "x", "too-deep"),
        (lambda: laughs(2000, 1), "too-deep"),
        (lambda: laughs(12, 9), "too-many-aliases"),
        (lambda: "text: &a [*a]", "unquoted-glob"),
        (lambda: "text: " + "x" * MAX_FILE_BYTES, "too-large"),
    ],
)
def test_past_a_limit_comes_a_clear_refusal(make, code):
    parsed = parse(make().encode())
    assert parsed.entries == ()
    assert [problem.code for problem in parsed.problems] == [code]


def test_a_flood_of_problems_is_summed_up_and_good_entries_still_load():
    parsed = parse("- words\n" * 1000 + "- {id: a, text: a}")
    assert [entry.id for entry in parsed.entries] == ["rules/a"]
    assert [p.message for p in parsed.problems[100:]] == ["The file has 900 more problems."]


PIECES = ["text", "when", "id", ": ", "- ", "\n", "  ", "\t", "---\n", "<<", "\\U", "\u2028", "%"]
YAML_LIKE = st.lists(st.sampled_from([*PIECES, *"[]{},#&*!|>'\"?a\\"])).map("".join)


@given(st.binary() | YAML_LIKE.map(str.encode) | YAML_LIKE.map(lambda text: text.encode("utf-16")))
def test_no_input_raises_or_is_dropped_without_a_word(data):
    parsed = parse(data, "guards/a.yaml")
    assert parsed.entries or parsed.problems
    assert all(problem.line >= 1 for problem in parsed.problems)
