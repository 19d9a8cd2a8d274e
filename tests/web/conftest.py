import html
import re
import shutil
from contextlib import ExitStack, contextmanager

import pytest

from elf.runtime.preview import Previewer
from elf.web.access import Access
from elf.web.app import create_app
from elf.workspace.files import bundled

ACCESS = Access(port=8765, token="the-token")


class Visitor:
    """Uses the page through Flask's test client, and reads its words."""

    def __init__(self, client):
        self.client = client

    def get(self, address, **query):
        return self._read(
            self.client.get(address, query_string=query or None, follow_redirects=True)
        )

    def post(self, address, **fields):
        return self._read(self.client.post(address, data=fields, follow_redirects=True))

    def _read(self, response):
        page = response.text
        response.words = " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page)
        typed = re.findall(r'<textarea id="(\w+)"[^>]*>\n(.*?)</textarea>', page, re.S)
        response.fields = {name: html.unescape(value) for name, value in (*hidden, *typed)}
        return response


@contextmanager
def client_of(project):
    with Previewer(project.workspace) as previewer:
        app = create_app(previewer, ACCESS)
        app.config.update(TESTING=True, SERVER_NAME=f"127.0.0.1:{ACCESS.port}")
        yield app.test_client()


@pytest.fixture
def stranger(project):
    """A client that does not have the token yet."""
    with client_of(project) as client:
        yield client


@pytest.fixture
def visit():
    """Open the page of a project, with the token."""
    with ExitStack() as stack:

        def opened(project):
            client = stack.enter_context(client_of(project))
            client.get("/try", query_string={"token": ACCESS.token})
            return Visitor(client)

        yield opened


@pytest.fixture
def visitor(visit, project):
    return visit(project)


@pytest.fixture
def example(project):
    shutil.copytree(bundled("examples"), project.root, dirs_exist_ok=True)
    project.commit("Add the team's entries")


@pytest.fixture
def correct(project):
    """Record a correction, which gives a learning and a draft."""

    def record(original="npm install", corrected="pnpm add"):
        project.elf("learn", "correction", "--original", original, "--corrected", corrected)
        return project.json("review")[0]["id"]

    return record
