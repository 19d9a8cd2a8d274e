import json
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.project import Project

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]
STORY = [
    "Store money as integer cents",
    "ship-to number is invalid",
    "(says nothing)",
    "Never edit an applied migration",
    "ELF blocked this call",
    "bun add -D vitest",
    "What worked: `python3 -m carriers.ups --check`",
    "Wrote .opencode/elf/rewrites/",
    "python3 -m api.webhooks",
    "Adds line 4: print(rate)",
    "a pipe hides its exit status",
    "1 file changed",
    "ELF saved a copy of invoice.py, scratch/probe.py",
    "the person's uncommitted work in tax.py",
    "The person allowed this call once",
    "Restored tax.py, which reads: RATE = 0.21",
]


def assert_tells_the_story(printed):
    places = [printed.index(part) for part in STORY]
    assert places == sorted(places)


def test_the_demo_tells_its_story_on_keywords_and_leaves_nothing(project, home, monkeypatch):
    monkeypatch.delenv("ELF_MODEL")
    monkeypatch.delenv("ELF_OFFLINE")
    assert_tells_the_story(project.elf("demo").stdout)
    assert not project.workspace.home.data.exists()
    assert project.git("status", "--porcelain") == ""


def test_the_demo_tells_the_same_story_with_a_model_and_has_no_complaint(project, model):
    assert_tells_the_story(project.elf("demo").stdout)
    assert "notice" not in {line["speaker"] for line in project.json("demo")}


@pytest.fixture
def source(tmp_path):
    """A repository of the checkout's files, as they are now."""
    copy = Project(tmp_path / "source")
    for name in ("elf", "templates", "schemas", "examples"):
        shutil.copytree(CHECKOUT / name, copy.root / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, copy.root)
    copy.git("init", "-q")
    copy.commit()
    return copy.root


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_installed_elf_runs_the_demo_outside_the_checkout(kind, source, tmp_path):
    target = f"git+{source.as_uri()}"
    if kind == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", cwd=source)  # by way of the sdist
        [target] = source.glob("dist/*.whl")
    # Its dependencies are borrowed from this environment, so the test needs no network.
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python, elf = tmp_path / "venv/bin/python", tmp_path / "venv/bin/elf"
    flags = ("--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed")
    run(python, "-m", "pip", "install", *flags, target, cwd=tmp_path)
    shutil.rmtree(source)

    assert str(packages) in run(python, "-c", "import elf; print(elf.__file__)", cwd=tmp_path)
    assert_tells_the_story(run(elf, "demo", cwd=tmp_path))
    fresh = Project(tmp_path / "fresh").root
    for command in (["init"], ["add", "pack", "starter"], ["add", "schemas"]):
        run(elf, *command, cwd=fresh)
    assert json.loads(run(elf, "check", "--json", cwd=fresh))["ok"]
    assert (fresh / ".opencode/elf/plugin/index.js").is_file()
