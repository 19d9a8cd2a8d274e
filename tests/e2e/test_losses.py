from tests.support.scripted_model import bash, call

REVERT_THEIRS = "git checkout tax.py"


def test_the_agent_tidies_up_freely_and_needs_a_yes_for_the_persons_edit(install, project):
    cart, tax = (project.write(name, "committed\n") for name in ("cart.py", "tax.py"))
    opencode = install()
    tax.write_text("the person's\n")
    steps = [
        bash('echo "the agent\'s" | tee cart.py >> tax.py'),
        call("write", filePath="scratch/probe.py", content="print(1)"),
        bash("rm -rf scratch"),
        bash("git checkout cart.py"),
        bash(REVERT_THEIRS),
        bash("elf allow"),
        call("write", filePath="yes.sh", content="elf allow"),
        bash("sh yes.sh"),
        "May I?",
    ]

    results = opencode.run("Try something", steps).results

    _, _, removed, reverted, stopped, refused, _, scripted = results
    assert "elf undo" in removed
    assert "elf undo" in reverted
    assert not (project.root / "scratch").exists()
    assert cart.read_text() == "committed\n"
    assert "the person's uncommitted work in tax.py" in stopped
    assert "Only the person may" in refused
    assert "this is the agent's shell" in scripted
    assert tax.read_text() == "the person's\nthe agent's\n"

    turn = opencode.run("elf allow", [bash(REVERT_THEIRS), "Done."])

    assert "elf undo" in turn.results[-1]
    assert tax.read_text() == "committed\n"
    assert project.elf("undo").exit_code == 0
    assert tax.read_text() == "the person's\nthe agent's\n"
