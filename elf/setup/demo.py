"""Play a short conversation through the real engine in a temporary copy of the example.

The user's and the agent's lines are a script, and no command in it is run. Everything that ELF
says is the engine's own answer.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Literal

from elf.compiler.catalog import Catalog
from elf.git.process import run_git
from elf.losses.copies import Copies
from elf.losses.objections import listed
from elf.losses.restoring import restore
from elf.recall.models import model_status
from elf.review.accept import Review
from elf.runtime.engine import Engine
from elf.store.journal import Journal
from elf.syntax.yaml.writer import to_yaml
from elf.workspace.checkout import Checkout
from elf.workspace.files import bundled
from elf.workspace.home import Home
from elf.workspace.project import Workspace

_NO_PYTHON = "bash: python: command not found"
_COMMITTED = "RATE = 0.19\n"
_PLAIN_GIT = {  # so that none of the person's hooks, templates or signing keys are used
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **dict.fromkeys(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"], "ELF"),
    **dict.fromkeys(["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"], "elf@example.invalid"),
}


@dataclass(frozen=True)
class DemoLine:
    speaker: Literal["scene", "user", "agent", "result", "elf", "notice"]
    text: str


def play() -> Iterator[DemoLine]:
    with tempfile.TemporaryDirectory(prefix="elf-demo-") as name:
        folder = Path(name).resolve()
        shutil.copytree(bundled("examples"), folder / "shipping")
        workspace = Workspace(folder / "shipping", Home.under(folder / "home"))
        options = {"model": _installed_model(workspace), "offline": True}
        with Engine(workspace, options, host="demo") as engine:
            yield from _story(_Conversation(engine), workspace)
        yield from _story_of_rules(workspace.root, workspace.home)
        yield from _story_of_losses(folder / "billing", workspace.home)
    if options["model"] == "none":
        yield DemoLine(
            "notice", "Recall ran on keywords. After `elf model pull` it uses meaning too."
        )


def _installed_model(workspace: Workspace) -> str:
    """Return the person's model, or "none". The demo downloads nothing and leaves nothing."""
    with Catalog(workspace) as catalog:
        return str(model_status(Home.find(), catalog.rulebook().settings).path or "none")


def _story(chat: "_Conversation", workspace: Workspace) -> Iterator[DemoLine]:
    yield DemoLine("scene", "The team's golden rules are in every system prompt")
    yield from chat.show(chat.ask("system"))

    yield DemoLine("scene", "A memory comes up when it is relevant, and only then")
    yield from chat.prompt("UPS rejects the shipping label with error 120202")
    yield from chat.prompt("Thanks. Now rename that variable to something clearer")

    yield DemoLine("scene", "Advice arrives with the file that it is about")
    yield from chat.tool("read", paths=["db/migrations/0001_shipments.sql"])

    yield DemoLine("scene", "Guards stop a command, but not text that only mentions it")
    yield from chat.run("cd api && fly deploy --now")
    yield from chat.run('git commit -m "Explain why fly deploy is blocked"')

    yield DemoLine("scene", "A rewrite turns a habit into the team's command")
    yield from chat.run("npm i -D vitest")

    yield DemoLine(
        "scene", "A command fails, and a related one works: ELF notes the fix, privately"
    )
    yield from chat.run("python -m carriers.ups --check", exit=127, output=_NO_PYTHON)
    yield from chat.run("python3 -m carriers.ups --check", output="ok")

    yield DemoLine("scene", "In a new session the same error comes back, and so does the fix")
    chat.session = "tuesday"
    yield from chat.run("python -m carriers.fedex --check", exit=127, output=_NO_PYTHON)
    yield from chat.run("python3 -m carriers.fedex --check", output="ok")

    yield DemoLine("scene", "The lesson becomes a draft, and a person makes it the team's rule")
    yield from _accept_drafts(workspace)
    chat.session = "wednesday"
    yield from chat.run("python -m api.webhooks")


def _story_of_rules(root: Path, home: Home) -> Iterator[DemoLine]:
    """Play the scenes on what is written and what must have passed, in the example project."""
    path = "carriers/ups.py"
    with Engine(_repository(root, home), {"model": "none"}, host="demo") as engine:
        chat = _Conversation(engine)
        chat.session = "wednesday afternoon"

        yield DemoLine("scene", "A guard reads what is about to be written")
        yield from chat.tool("edit", paths=[path], edits=[{"path": path, "new": "print(rate)\n"}])

        yield DemoLine("scene", "A commit waits until the tests have passed on this very code")
        yield DemoLine("agent", f"edit: {path}")
        (root / path).write_text("RETRIES = 3\n")
        yield from chat.run("pytest | tail -1", output="1 failed, 40 passed")
        yield from chat.run('git commit -am "Retry UPS"')
        yield DemoLine("agent", f"edit: {path}")
        (root / path).write_text("RETRIES = 2\n")
        yield from chat.run("pytest", output="41 passed")
        yield from chat.run('git commit -am "Retry UPS"', output="1 file changed")


def _repository(root: Path, home: Home) -> Workspace:
    """Commit a folder's files to a new repository."""
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Start"]):
        run_git(root, *arguments, env=_PLAIN_GIT)
    return Workspace(root, home, Checkout.at(root))


def _story_of_losses(root: Path, home: Home) -> Iterator[DemoLine]:
    """Play the scenes on losing work. Each command's effect on the files is acted out here."""
    root.mkdir()
    invoice, tax = root / "invoice.py", root / "tax.py"
    for file in (invoice, tax):
        file.write_text(_COMMITTED)
    workspace = _repository(root, home)
    tax.write_text("RATE = 0.21\n")
    with Engine(workspace, {"model": "none"}, host="demo") as engine:
        chat = _Conversation(engine)
        chat.session = "thursday"

        yield DemoLine("scene", "The agent may tidy up after itself, and ELF keeps a copy")
        yield from chat.prompt("I have changed the rate in tax.py. Find out why totals are off")
        (root / "scratch").mkdir()
        for name in ("scratch/probe.py", invoice.name):
            yield DemoLine("agent", f"write: {name}")
            chat.ask("before_tool", tool="write", paths=[name])
            (root / name).write_text("print(total)\n")
        yield from chat.run("rm -rf scratch && git checkout invoice.py")
        shutil.rmtree(root / "scratch")
        invoice.write_text(_COMMITTED)

        yield DemoLine("scene", "Your own edit takes your yes, and can be brought back even then")
        yield from chat.run("git checkout tax.py")
        yield from chat.prompt("elf allow")
        yield from chat.run("git checkout tax.py")
        tax.write_text(_COMMITTED)
        yield DemoLine("user", "elf undo")
        copies = Copies(workspace)
        restored = listed(restore(copies, copies.find()).files, root)
        yield DemoLine("result", f"Restored {restored}, which reads: {tax.read_text().strip()}")


def _accept_drafts(workspace: Workspace) -> Iterator[DemoLine]:
    with closing(Journal(workspace.home.journal)) as journal:
        review = Review(workspace, journal)
        for draft in review.drafts():
            yield DemoLine("user", f"elf review --accept {draft.id}")
            entry = review.accept(draft)
            yield DemoLine("result", f"Wrote {entry.file}\n{to_yaml(entry.body).rstrip()}")


class _Conversation:
    def __init__(self, engine: Engine) -> None:
        self.session = "monday"
        self._engine = engine
        self._calls = count()

    def ask(self, event: str, **fields: Any) -> dict[str, Any]:
        return self._engine.handle({"event": event, "session": self.session, **fields})

    def show(self, reply: dict[str, Any], field: str = "context") -> Iterator[DemoLine]:
        yield from (DemoLine("notice", notice) for notice in reply.get("notices", ()))
        yield DemoLine("elf", reply[field])

    def prompt(self, text: str) -> Iterator[DemoLine]:
        yield DemoLine("user", text)
        yield from self.show(self.ask("prompt", text=text))

    def run(self, command: str, exit: int = 0, output: str = "") -> Iterator[DemoLine]:
        yield from self.tool("bash", command=command, exit=exit, output=output)

    def tool(self, tool: str, **fields: Any) -> Iterator[DemoLine]:
        call = {"call": str(next(self._calls)), "tool": tool, **fields}
        yield DemoLine("agent", f"{tool}: {call.get('command') or call['paths'][0]}")
        verdict = self.ask("before_tool", **call)
        if verdict["decision"] == "block":
            yield from self.show(verdict, "reason")
            return
        if call.get("output"):
            yield DemoLine("result", call["output"])
        call["command"] = verdict.get("command", call.get("command"))
        yield from self.show(self.ask("after_tool", **call))
