import pytest

from tests.losses.support import Session


@pytest.fixture
def shop(project):
    """A project with one commit."""
    for name in ("src/cart.py", "src/tax.py", "docs/guide.md", "README.md"):
        project.write(name, f"{name}\n")
    project.write(".gitignore", ".env\ndata/\nnode_modules/\n")
    project.commit()
    return project


@pytest.fixture
def session(shop, engine):
    return Session(engine, shop)
