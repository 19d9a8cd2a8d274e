import pytest

from tests.support.agent import Agent


@pytest.fixture
def agent(project, engine):
    """A session on a host that can continue a turn, in a project with a few committed files."""
    for name in ("src/a.py", "src/b.py", "README.md"):
        project.write(name, f"# {name}\n")
    project.commit()
    engine.ask("hello", capabilities=["finish"])
    return Agent(project, engine)
