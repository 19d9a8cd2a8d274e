"""Play a host's side of a session. Commands are only reported: a test changes the files itself."""

from dataclasses import dataclass


@dataclass
class Agent:
    project: object
    engine: object
    session: str = "s1"

    def ask(self, event, **fields):
        return self.engine.ask(event, session=self.session, **fields)

    def guard(self, name, text):
        self.project.entry(f"guards/{name}.yaml", text)
        self.project.commit()

    def prompt(self, text="Go on", **fields):
        return self.ask("prompt", text=text, **fields)

    def tries(self, command, **fields):
        return self.ask("before_tool", tool="bash", command=command, **fields)

    def may(self, command, **fields):
        reply = self.tries(command, **fields)
        assert "notices" not in reply
        return reply["decision"] == "allow"

    def ran(self, command, exit=0, **fields):
        reply = self.ask("after_tool", tool="bash", command=command, exit=exit, **fields)
        assert "notices" not in reply

    def tries_to_write(self, path, content, **fields):
        edits = [{"path": path, "content": content}]
        return self.ask("before_tool", tool="write", paths=[path], edits=edits, **fields)

    def stops(self):
        """Report the finish, and return whether nothing at all is said about it."""
        return self.ask("finish") == {"id": 1, "decision": "allow"}
