"""`adds` and `removes`, on files that are rebuilt from the disk and the call."""

import pytest

from elf.model.events import FileEdit, ToolCall
from elf.policy.changes import BeforeAndAfter, FileChange
from elf.policy.state import State
from tests.policy.support import bash, entries, policy
from tests.support.project import write

NO_PRINT = r"{paths: '*.py', adds: '^\s*print\('}"
KEEP_TESTS = "{paths: tests, removes: 'def test_'}"
OLD = "import os\n\nprint(1)\nx = 1\n"


@pytest.fixture
def guard(tmp_path):
    def make(when=NO_PRINT, kind="guards"):
        return policy(entries(f"{kind}/g", f"text: No.\nwhen: {when}"), root=tmp_path)

    write(tmp_path / "a.py", OLD)
    write(tmp_path / "tests/t.py", "def test_a():\n    print(1)\n")
    return make


def edit(*edits, **fields):
    return ToolCall(tool="edit", edits=edits, **fields)


def patch(*lines):
    return ToolCall(tool="patch", patch="\n".join(["*** Begin Patch", *lines, "*** End Patch"]))


def quoted(decision):
    return [str(line) for finding in decision.findings for line in finding.lines]


@pytest.mark.parametrize(
    ("call", "lines"),
    [
        (edit(FileEdit("b.py", "\n\n  print(2)\n")), ["Adds line 3: print(2)"]),
        (edit(FileEdit("b.txt", "print(2)")), []),
        (edit(FileEdit("b.py", "Print(2)\n# print(2)")), []),
        (edit(FileEdit("a.py", f"print(0)\n{OLD}")), ["Adds line 1: print(0)"]),
        (edit(FileEdit("a.py", "x = 1\nif x:\n    print(1)\n")), []),
        (edit(FileEdit("a.py", old="x = 1", new="x = 2")), []),
        (edit(FileEdit("a.py", old="x = 1", new="print(x)")), ["Adds line 4: print(x)"]),
        (edit(FileEdit("a.py", old="os", new="print(os)")), []),
        (edit(FileEdit("a.py", old="x = ", new="print(")), ["Adds line 4: print(1"]),
        (edit(FileEdit("a.py", old="print(1)", new=""), FileEdit("a.py", new="print(1)")), []),
        (edit(FileEdit("b.py", old="", new="print(2)")), ["Adds line 1: print(2)"]),
        (edit(FileEdit("a.py", old="absent", new="print(2)")), ["Adds: print(2)"]),
        (edit(FileEdit("a.py", old="print( 1 )", new="print(2)")), []),
        (edit(FileEdit("t.py", "print(2)"), cwd="tests"), []),
        (edit(FileEdit("/tmp/scratch/b.py", "print(2)")), []),
        (edit(FileEdit("b.py", "\0print(2)\nprint(2)")), []),
        (patch("*** Add File: b.py", "+x", "+print(2)"), ["Adds line 2: print(2)"]),
        (patch("*** Update File: a.py", "@@", " print(1)", "-x = 1", "+x = 2"), []),
        (
            patch("*** Update File: a.py", "@@ a", " import os", "", "+print(0)", " print(1)"),
            ["Adds line 3: print(0)"],
        ),
        (patch("*** Update File: a.py", "@@", "+print(2)"), ["Adds line 5: print(2)"]),
        (
            edit(FileEdit("b.py", "y = f(2)\nf(2)\n"), FileEdit("b.py", old="f", new="print")),
            ["Adds line 2: print(2)"],
        ),
        (patch("*** Update File: a.py", "*** Move to: b.py", "@@", "-x = 1", "+x = 2"), []),
        (bash("cat > b.py <<'E'\nprint(2)\nE"), ["Adds line 1: print(2)"]),
        (bash("cat <<E > a.py\nprint(2)\nE"), []),
        (bash("cat >> a.py <<E\nprint(2)\nE"), ["Adds line 5: print(2)"]),
        (bash("cd tests && tee -a t.py <<E >/dev/null\nprint(2)\nE"), ["Adds line 3: print(2)"]),
        (bash("apply_patch <<E\n*** Add File: b.py\n+print(2)\nE"), ["Adds line 1: print(2)"]),
        (bash("python - <<E > b.py\nprint(2)\nE"), []),
        (bash("cat a.py"), []),
    ],
)
def test_only_a_match_that_is_new_fires(guard, call, lines):
    assert quoted(guard().decide(call)) == lines


@pytest.mark.parametrize(
    ("call", "blocked"),
    [
        (edit(FileEdit("tests/t.py", "")), True),
        (edit(FileEdit("tests/t.py", old="test_a", new="test_b")), False),
        (patch("*** Delete File: tests/t.py"), True),
        (patch("*** Update File: tests/t.py", "*** Move to: tests/u.py"), False),
        (patch("*** Update File: tests/t.py", "*** Move to: attic/t.py"), True),
        (bash("generate > tests/t.py"), False),
        (bash("cat <<E > tests/t.py\n$(generate)\nE"), False),
    ],
)
def test_removes_sees_deletions_and_moves(guard, call, blocked):
    assert quoted(guard(KEEP_TESTS).decide(call)) == ["Removes line 1: def test_a():"] * blocked


def test_each_matched_text_is_counted_apart(guard):
    swap = edit(FileEdit("a.py", old="print(1)", new="eval(1)"))
    assert quoted(guard("{adds: 'print|eval'}").decide(swap)) == ["Adds line 3: eval(1)"]
    everywhere = edit(FileEdit("a.py", old="1", new="2", all=True))
    assert len(quoted(guard("{adds: '2'}").decide(everywhere))) == 2


def test_a_file_is_read_however_it_was_saved(guard, tmp_path):
    write(tmp_path / "a.py", b"\xef\xbb\xbfprint(1);\r\n# caf\xe9\r\nx = 1\r\n")
    assert not guard().decide(edit(FileEdit("a.py", "print(1);\n"))).blocked
    call = edit(FileEdit("a.py", old="\nx = 1\n", new="\r\nx = 1;\r\n"))
    assert quoted(guard("{adds: ';$'}").decide(call)) == ["Adds line 3: x = 1;"]


def test_an_ignored_file_is_skipped_and_an_oversized_one_with_a_notice(guard, tmp_path):
    class Ignoring(State):
        def is_ignored(self, path):
            return True

    assert not guard().decide(edit(FileEdit("b.py", "print(2)")), Ignoring()).blocked
    write(tmp_path / "b.py", b"x" * 3_000_000)
    for change in (FileEdit("b.py", "print(2)\n" * 2_300_000), FileEdit("b.py", None, "x", "y")):
        decision = guard().decide(edit(change))
        assert not decision.blocked
        assert decision.notices == ("ELF did not check the text of b.py: it is over 2 MB.",)
    assert not guard().decide(edit(FileEdit("b.txt", "x" * 3_000_000))).notices


def test_an_entry_may_quote_what_it_forbids(guard):
    call = edit(FileEdit(".opencode/elf/guards/g.yaml", "adds: TODO"))
    assert not guard("{adds: TODO}").decide(call).blocked
    assert guard("{adds: TODO, paths: .opencode/elf}").decide(call).blocked


def test_a_heuristic_compares_the_texts_of_an_edit_that_has_run(guard, tmp_path):
    write(tmp_path / "a.py", "print(2)\n")
    call = edit(FileEdit("a.py", old="x", new="print(2)"), event="after_tool")
    assert guard(kind="heuristics").advice_for_tool(call)


def test_changes_that_exist_give_a_finding_for_each_file_and_load_only_what_is_watched(guard):
    added = [
        FileChange(name, lambda: BeforeAndAfter(b"", b"print(2)")) for name in ("a.py", "b.py")
    ]
    changes = [*added, FileChange("c.txt", None)]
    for judge in (guard().judge_changes, guard().judge_finish):
        assert [finding.path for finding in judge(changes, State()).findings] == ["a.py", "b.py"]
    assert not guard("{paths: '*.py'}").judge_finish(changes, State()).findings


def test_a_content_guard_on_git_commit_leaves_the_write_alone(guard):
    chosen = guard("{command: git commit, adds: print}")
    changes = [FileChange("b.py", lambda: BeforeAndAfter(b"", b"print(2)"))]
    assert not chosen.decide(edit(FileEdit("b.py", "print(2)"))).blocked
    assert not chosen.judge_finish(changes, State()).blocked
    assert chosen.judge_changes(changes, State(), commit=bash("git commit -m a")).blocked


def test_the_refusal_quotes_the_lines_and_nothing_stores_them(project, engine):
    project.entry("guards/g.yaml", f"text: No.\nwhen: {NO_PRINT}")
    project.entry("guards/w.yaml", "text: Hm.\nwhen: {paths: '*.js', adds: alert}\naction: warn")

    def ask(path, content):
        edits = [{"path": path, "content": content}]
        call = {"tool": "write", "paths": [path], "edits": edits, "input": {"content": content}}
        reply = engine.ask("before_tool", **call)
        engine.ask("after_tool", **call)
        return reply

    assert "Adds line 1: print(zebra)" in ask("a.py", "print(zebra)\n" * 7)["reason"]
    assert "Hm." in ask("a.js", "alert(zebra)")["reason"]
    assert "over 2 MB" in str(ask("a.py", "print(zebra)\n" * 200_000)["notices"])
    engine.engine.close()
    stored = [p for p in project.workspace.home.journal.parent.rglob("*") if p.is_file()]
    assert stored
    assert not any(b"zebra" in path.read_bytes() for path in stored)
