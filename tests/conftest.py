import os
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

import elf
from elf.compiler import parse
from elf.model.entries import BUILTIN
from tests.support.project import InProcess, Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TOOLS = Path(__file__).parent.parent / ".tools"  # filled by scripts/test


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever needs a real host or the embedding model is slow, without saying so."""
    for item in items:
        if item.path.parent.name == "e2e" or "model" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True, scope="session")
def parse_builtin_guards_once():
    """Each test starts with an empty cache, and parsing these again was most of its time."""
    real, cached = parse.parse_entries, cache(parse.parse_entries)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            parse,
            "parse_entries",
            lambda data, **where: (cached if where["origin"] == BUILTIN else real)(data, **where),
        )
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the real home folder, downloads a model, or loads one unless it asks."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(
            ("ELF_", "XDG_", "OPENCODE_", "CLAUDE_", "CODEX_", "GEMINI_", "SSH_", "GITHUB_")
        ) or (name.startswith("GIT_") and name != "GIT_SSL_CAINFO"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("ELF_HOME", str(folder / "elf"))
    monkeypatch.setenv("ELF_OFFLINE", "true")
    monkeypatch.setenv("ELF_MODEL", "none")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    (folder / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    return folder


@pytest.fixture
def project(tmp_path):
    """A git repository with no commits and no entries."""
    made = Project(tmp_path / "project")
    made.git("init", "-q")
    yield made
    for server in made.servers:
        server.close()


@pytest.fixture
def model(monkeypatch):
    """Switch the real embedding model on, and give its folder."""
    folder = Path((TOOLS / "model-path").read_text().strip())
    monkeypatch.setenv("ELF_MODEL", str(folder))
    return folder


@pytest.fixture
def engine(project):
    """An engine in this process, asked as a `Server` is."""
    with elf.Engine(project.workspace, resident=True) as made:
        yield InProcess(made)
