import subprocess
import sys
from contextlib import closing

import pytest

from elf.learning.learner import Learner
from elf.model.events import Event, Message, ToolCall
from elf.model.learnings import KINDS
from elf.model.settings import Settings
from elf.store.journal import Journal
from elf.store.learnings import Learnings
from elf.store.observations import Observations


class Agent:
    """Plays a host. Commands are data: none is ever run."""

    def __init__(self, workspace, journal):
        self.workspace, self.journal = workspace, journal
        self.settings = Settings(model="none")
        self.session = "s1"

    @property
    def learner(self):
        """A new one each time, as with one process for each hook."""
        return Learner(self.workspace, self.journal)

    def observe(self, event):
        self.learner.observe(event, self.settings, "test")

    def says(self, text, **fields):
        self.observe(Message(event="prompt", session=self.session, text=text, **fields))

    def calls(self, tool, **fields):
        call = ToolCall(event="after_tool", session=self.session, tool=tool, **fields)
        if (result := self.learner.read_result(call, self.settings, "test")) is None:
            return []
        repeat = self.learner.repeat_of(result)
        hints = list(repeat.hints) if repeat else []
        self.learner.observe_result(result, repeat, hints, self.settings)
        return hints

    def fails(self, command, output="", exit=1, **fields):
        return self.calls("bash", command=command, output=output, exit=exit, **fields)

    def works(self, command, output="", **fields):
        return self.calls("bash", command=command, output=output, exit=0, **fields)

    def edits(self, path="src/app.py"):
        self.calls("edit", paths=(path,))

    def rests(self):
        self.observe(Event(event="idle", session=self.session))

    def new_session(self):
        self.session += "+"

    def learns_twice(self, command, error, fix):
        """A failure and its fix, and the same failure in a later session."""
        self.fails(command, error)
        self.works(fix)
        self.new_session()
        return self.fails(command, error)

    def learned(self, *kinds):
        return Learnings(self.journal, self.workspace.key).recent(kinds or KINDS, None)

    def fixes(self):
        return [learning.fix for learning in self.learned("success")]

    def observations(self):
        return Observations(self.journal, self.workspace.key).latest(None)

    def written(self):
        """Every byte in ELF's folders, as they are while the journal is open."""
        # Closing a file drops this process's SQLite locks on it, so another process reads them.
        script = (
            "import pathlib, sys\n"
            "for path in pathlib.Path(sys.argv[1]).rglob('*'):\n"
            "    sys.stdout.buffer.write(path.read_bytes() if path.is_file() else b'')"
        )
        folder = self.workspace.home.data.parent
        return subprocess.check_output([sys.executable, "-IS", "-c", script, folder])


@pytest.fixture
def agent(project):
    workspace = project.workspace
    with closing(Journal(workspace.home.journal)) as journal:
        yield Agent(workspace, journal)
