"""A session as a host would report it. Its commands are judged, and never run."""

import time
from itertools import count

from elf.losses.clock import TICK_NS


class Session:
    def __init__(self, engine, project, name="s1", **fields):
        self.project = project
        self._engine = engine
        self._fields = {"session": name, **fields}
        self._calls = count()

    def ask(self, event, **fields):
        reply = self._engine.ask(event, **self._fields, **fields)
        assert "error" not in reply
        return reply

    def prompt(self, text="Carry on", **fields):
        return self.ask("prompt", text=text, **fields)

    def write(self, name, content="the agent's\n"):
        call = {"call": str(next(self._calls)), "tool": "write", "paths": [name]}
        assert self.ask("before_tool", **call)["decision"] == "allow"
        self.project.write(name, content)
        time.sleep(TICK_NS / 1e9)  # or a file system with coarse times could not tell the order
        self.ask("after_tool", **call)

    def judge(self, command, **fields):
        reply = self.ask("before_tool", call="judged", tool="bash", command=command, **fields)
        assert "notices" not in reply
        return reply

    def verdict(self, command, **fields):
        """Return `block`, `saved` or `free`."""
        reply = self.judge(command, **fields)
        if reply["decision"] == "block":
            return "block"
        return "saved" if "elf undo" in reply.get("reason", "") else "free"
