"""What learning reads from a command line. Nothing here is executed."""

import pytest

from elf.learning.fixes.steps import main_steps


@pytest.mark.parametrize(
    ("line", "program"),
    [
        ("uv run --with rich pytest", "pytest"),
        ("cd api && CI=1 .venv/bin/python -m pytest -q 2>&1 | tail -5", "pytest"),
        ("sudo -u app cat x", "cat"),
        ("for f in a b; do ruff check $f; done", "ruff"),
        ('git commit -m "$(date)"', "git"),
        ("python - <<EOF\nprint(1)\nEOF", "python"),
        ("pnpm exec vitest", "vitest"),
        ("pnpm build", "pnpm"),
        ("docker run --rm app migrate", "docker"),
        ("$(" * 200, ""),
    ],
)
def test_the_program_is_the_one_that_does_the_work(line, program):
    assert [step.program for step in main_steps(line)[-1:]] == program.split()


@pytest.mark.parametrize(
    "frame",
    [
        "for n in 1 2; do {}; done",
        "ls | while read n; do {}; done",
        "if true; then {}; fi",
        "sudo -u app {}",
        "bash -c '{}'",
        "docker exec web {}",
        'echo "$({})"; false',
        "echo b.csv | xargs {}",
        "echo " + "x " * 1500 + "&& {}",
    ],
    ids=lambda frame: frame[:30],
)
def test_a_failed_cat_stores_none_of_the_files_rows(agent, frame):
    error = "cat: gone.csv: No such file or directory"
    agent.fails(frame.format("cat a.csv gone.csv"), f"name,salary\nZebedee,91000\n{error}")
    assert [seen.error for seen in agent.observations()] == [error]
    assert b"Zebedee" not in agent.written()
