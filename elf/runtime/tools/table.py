"""The tables of the agent's tools, and of the `elf` tool's modes."""

from collections.abc import Callable

from elf.model.entries import Kind
from elf.model.errors import ElfError
from elf.model.events import AgentTool
from elf.runtime.parts import Parts
from elf.runtime.snapshot import Snapshot
from elf.runtime.tools import adding, cues, drafting, enforcing, reading
from elf.runtime.tools.arguments import ToolArguments, one_of
from elf.store.database import StoreDamagedError

Run = Callable[[Parts, ToolArguments, Snapshot], str]


def _adding(kind: Kind) -> Run:
    return lambda p, args, now: adding.add(kind, args, p.workspace, p.notices)


MODES: dict[str, Run] = {
    "list-rules": lambda p, args, now: reading.list_entries(
        now.rulebook.rules, args, now, p.renderer
    ),
    "list-heuristics": lambda p, args, now: reading.list_entries(
        now.rulebook.heuristics, args, now, p.renderer
    ),
    "list-learnings": lambda p, args, now: reading.list_learnings(args, now, p.learner, p.renderer),
    "add-rule": _adding(Kind.RULE),
    "add-heuristic": _adding(Kind.HEURISTIC),
    "add-guard": _adding(Kind.GUARD),
    "add-rewrite": _adding(Kind.REWRITE),
    "draft": lambda p, args, now: drafting.draft(args, p.catalog, p.journal, p.notices),
    "enforce": lambda p, args, now: enforcing.enforce(
        args, p.workspace, p.journal, now, p.renderer
    ),
    "cues": lambda p, args, now: (
        cues.store_cues(args, p.catalog, p.learner, p.notices)
        if args.get("cues")
        else cues.list_uncued(args, now, p.catalog, p.learner, p.renderer)
    ),
    "search": lambda p, args, now: reading.search(args, now, p.memories, p.renderer),
    "metrics": lambda p, args, now: reading.report_metrics(
        now, p.workspace, p.journal, p.learner, p.renderer
    ),
    "extract": lambda p, args, now: reading.report_repeated_work(
        p.workspace, p.journal, p.renderer
    ),
    "help": lambda p, args, now: p.renderer.render("help"),
}

TOOLS: dict[str, Run] = {
    "elf": lambda p, args, now: MODES[args.choice("mode", MODES, "help")](p, args, now),
    "mem_search": MODES["search"],
    "mem_save": lambda p, args, now: adding.save_memory(args, p.learner, p.journal),
}


def run_tool(parts: Parts, call: AgentTool, now: Snapshot) -> str:
    """Return the tool's answer. A mistake is explained, so that the agent can try again."""
    try:
        return TOOLS[one_of(call.name, TOOLS, "The tool")](parts, ToolArguments(call.args), now)
    except StoreDamagedError:
        raise
    except ElfError as error:
        return f"Error: {error}"
