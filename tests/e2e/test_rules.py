"""Guards on content, on what must have passed, on the finish, and those that ask."""

import pytest

from tests.e2e.test_terminal import Terminal
from tests.obligations.test_actions import STYLE
from tests.obligations.test_commits import NO_PRINT
from tests.obligations.test_finish import MIGRATION
from tests.support.drive_opencode import wait_for
from tests.support.scripted_model import bash, call

TEST_FIRST = """
    text: The tests must pass before a commit.
    when: {command: git commit, changed: "src/**"}
    unless: {passed: grep fixed}
"""
ASK = "text: Releases need approval.\nwhen: {command: touch released}\naction: ask"
COMMIT = "git -c user.name=A -c user.email=a@example.com commit -qam Fix"


def test_content_and_tests_are_enforced_and_the_finish_never_loops(install, project, major):
    for number, text in enumerate([NO_PRINT, TEST_FIRST, MIGRATION, STYLE, ASK]):
        project.entry(f"guards/{number}.yaml", text)
    file = project.write("src/a.py", "print('old')\nx = 1\n")
    opencode = install()
    note = call("write", filePath=".changeset/a.md", content="Fix")
    steps = {
        "write": call("write", filePath="src/new.py", content="print('new')\n"),
        "read": call("read", filePath="src/a.py"),
        "edit": call("edit", filePath="src/a.py", oldString="x = 1", newString="print(1)"),
        "beside": call("edit", filePath="src/a.py", oldString="x = 1", newString="fixed = 1"),
        "sed": bash("sed -i '$ a print(2)' src/a.py"),
        "test": bash("grep fixed src/a.py"),
        "commit with print": bash(COMMIT),
        "mend": bash("sed -i '$ d' src/a.py"),
        "piped": bash("grep fixed src/a.py | tail"),
        **({"background": bash("grep fixed src/a.py", background=True)} if major == 2 else {}),
        "commit untested": bash(COMMIT),
        "test again": bash("grep fixed src/a.py"),
        "commit": bash(COMMIT),
        "reminded": note,
        "retried": note,
        "asked": bash("touch released"),
        "model": call("write", filePath="models/user.py", content="name = ''\n"),
    }
    endings = ["Done.", "Still done."][:major]

    turn = opencode.run("Fix it", [*steps.values(), *endings])

    results = dict(zip(steps, turn.last.texts("tool"), strict=True))
    blocked = [name for name, text in results.items() if text.startswith("<elf-blocked>\n")]
    assert blocked == ["write", "edit", "commit with print", "commit untested", "reminded", "asked"]
    assert "Adds line 3: print(2)" in results["commit with print"]
    assert "does not count" in results["commit untested"]
    assert "Releases need approval." in results["asked"]
    assert (
        project.git("show", "HEAD:src/a.py") == "print('old')\nfixed = 1" == file.read_text()[:-1]
    )
    made = ["src/new.py", ".changeset/a.md", "released"]
    assert [name for name in made if (project.root / name).exists()] == [".changeset/a.md"]
    assert turn.last.text.count("needs a migration") == major - 1
    assert "with rules unmet" in opencode.log()

    following = opencode.run("What now?", ["Nothing."])

    assert following.last.text.count("needs a migration") == 1
    assert len(following.of("agent")) == 1


def test_the_terminal_asks_and_sends_back_but_not_after_an_interrupt(
    install, project, wiretap, major
):
    project.entry("guards/migration.yaml", MIGRATION)
    project.entry("guards/release.yaml", ASK)
    opencode = install(wiretap.options)
    model = bash("mkdir models; touch models/user.py")
    opencode.model.steps.extend([bash("touch released"), model, "Done.", "Unwilling."])

    terminal = Terminal(opencode, "Release it")
    if major == 2:
        terminal.wait_for("Releases need approval.")
        assert not (project.root / "released").exists()
        wait_for(lambda: (project.root / "released").exists() or terminal.press("\r"))
    terminal.wait_for("Unwilling.")
    terminal.wait_for("unmet")

    assert opencode.model.requests[-1].last.startswith("<elf-finish>")
    assert (project.root / "released").exists() == (major == 2)
    assert [p["text"] for p in wiretap.heard("prompt") if p["source"] == "user"] == ["Release it"]

    opencode.model.steps.append(bash("touch models/more.py; sleep 60"))
    terminal.enter("Add another")
    wait_for((project.root / "models/more.py").exists)
    wait_for(lambda: len(wiretap.heard("idle")) > 1 or terminal.press("\x1b"))
    assert len(wiretap.heard("finish")) == 2


@pytest.mark.parametrize("major", [2])
def test_a_patch_is_judged_before_it_is_applied(install, project):
    project.entry("guards/no-print.yaml", NO_PRINT)
    patch = "*** Begin Patch\n*** Add File: a.py\n+{}\n*** End Patch"
    steps = [call("apply_patch", patchText=patch.format(line)) for line in ("print(1)", "log(1)")]

    turn = install(model="gpt-5").run("Add it", [*steps, "Done."])

    assert "Adds line 1: print(1)" in turn.results[0]
    assert (project.root / "a.py").read_text(encoding="utf-8") == "log(1)\n"
