"""Check entries' examples, and the commands that entries recommend to the agent."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from elf.compiler.catalog import Catalog
from elf.model.actions import Action
from elf.model.entries import BUILTIN, GLOBAL, Body, Entry, Example, Memory
from elf.model.errors import Fault
from elf.model.events import ToolCall
from elf.model.rulebook import Rulebook
from elf.policy.examples import failures, fires
from elf.policy.policy import Policy
from elf.recall.models import load_model, model_status
from elf.recall.opening import open_recall
from elf.review.check.locating import EntryFault

_ONE_COMMAND = re.compile(r"`?((?:[a-z./~]|[A-Z_]+=)[^`]*)`?")  # and not a sentence


def failed_examples(
    book: Rulebook, root: Path, entries: Sequence[Entry[Body]]
) -> Iterator[EntryFault]:
    for entry in entries:
        if entry.body.examples:
            yield from ((entry, fault) for fault in failures(entry, root, book))


def failed_recall(catalog: Catalog, entries: Sequence[Entry[Body]]) -> Iterator[EntryFault]:
    """Run each memory's example prompts through recall, among all the other memories."""
    cases = [(entry, *case) for entry in entries for case in _prompts(entry.body)]
    if not cases:
        return
    workspace, settings = catalog.workspace, catalog.rulebook().settings
    status, embedder = model_status(workspace.home, settings), load_model(workspace.home, settings)
    recall = open_recall(catalog.memories.corpus, embedder)
    recall.prepare()
    hidden = catalog.memories.hidden(settings)
    for entry, key, index, prompt in cases:
        hits = recall.recall(prompt, settings, hidden).hits
        # A bare string may be a path as well as a prompt.
        is_its_path = " " not in prompt and fires(entry, Example(path=prompt), workspace.root)
        is_recalled = is_its_path or any(hit.id == entry.id for hit in hits)
        if is_recalled == (key == "match"):
            continue
        message = f"It is {'' if is_recalled else 'not '}recalled for the example {prompt!r}."
        advice = "Make its text more specific." if is_recalled else "Add such a wording to `cues`."
        fault = Fault(("examples", key, index), "example-failed", message, advice)
        # Without the model that the team uses, the result proves nothing.
        if not embedder and status.state != "off":
            fault = fault._replace(suggestion=status.note, severity="warning")
        yield entry, fault


def _prompts(body: Body) -> Iterator[tuple[str, int, str]]:
    if isinstance(body, Memory) and body.examples:
        for key, cases in (("match", body.examples.match), ("skip", body.examples.skip)):
            for index, case in enumerate(cases):
                if prompt := case.prompt if isinstance(case, Example) else case:
                    yield key, index, prompt


def blocked_advice(book: Rulebook, root: Path) -> Iterator[EntryFault]:
    """Yield a fault for each `instead`, or result of a rewrite, that a guard would block."""
    guards = tuple(guard for guard in book.guards if guard.via != "head")
    policy = Policy(Rulebook(settings=book.settings, guards=guards), root)

    def blocker(entry: Entry[Body], command: str, folders: Sequence[str]) -> str:
        calls = (ToolCall(tool="bash", command=command, cwd=each) for each in folders or [""])
        findings = (finding for call in calls for finding in policy.decide(call).findings)
        found = (each.entry for each in findings if each.action is Action.BLOCK)
        return next((guard.id for guard in found if _binds(guard.origin, entry.origin)), "")

    for guard in guards:
        folders = [folder for when in guard.body.when for folder in when.directory]
        command = _ONE_COMMAND.fullmatch(guard.body.instead)
        if command and (id := blocker(guard, command[1], folders)):
            message = f"Its `instead`, `{command[1]}`, is itself blocked by {id}."
            yield (
                guard,
                Fault(("instead",), "blocked-instead", message, "Offer an allowed command."),
            )
    for rewrite in (each for each in book.rewrites if each.body.target == "command"):
        if id := blocker(rewrite, rewrite.body.to, rewrite.body.directory):
            message = f"It rewrites into `{rewrite.body.to}`, which is blocked by {id}."
            yield rewrite, Fault(("to",), "rewrite-blocked", message, "Change `to`, or the guard.")


def _binds(guard_origin: str, origin: str) -> bool:
    """Return whether an entry must allow for a guard, which it need not if they meet by chance."""
    return guard_origin in (BUILTIN, origin) or (
        origin not in (BUILTIN, GLOBAL) and guard_origin != GLOBAL
    )
