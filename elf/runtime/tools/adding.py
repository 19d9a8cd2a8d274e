"""The tools and modes that store something: a private memory, or an uncommitted entry."""

from collections.abc import Mapping
from typing import Any, get_args

from elf.compiler.writer import add_entry, body_from
from elf.learning.learner import Learner
from elf.model.entries import GLOBAL, KEY_SYNTAX, PROJECT, Kind, MemoryType
from elf.model.errors import UsageError
from elf.model.fields import Syntax
from elf.runtime.notices import Notices
from elf.runtime.tools.arguments import ToolArguments
from elf.runtime.tools.unmatched import unmatched_note
from elf.store.journal import Journal
from elf.syntax.inline import inline_triggers, named_values
from elf.workspace.project import Workspace

# The trigger key that each argument sets. To a language model, `prompt` would mean its own.
TRIGGER_ARGUMENTS = {
    "pattern" if key == "prompt" else key: key
    for key, syntax in KEY_SYNTAX.items()
    if syntax is not Syntax.INTERNAL
}
_COMMA_SEPARATED = (Syntax.PHRASE, Syntax.FLAG)


def save_memory(args: ToolArguments, learner: Learner, journal: Journal) -> str:
    type_: MemoryType = args.choice("type", get_args(MemoryType), "semantic")
    cues = args.texts("cues")
    id = learner.save(args.text("text"), type_, args.texts("tags"), cues)
    journal.require_on_disk()
    if not id:
        return "Skipped: the text is wholly private."
    advice = " It has no cues, so it will seldom be recalled. Save it again with `cues`."
    return f"Saved privately as {id}.{'' if cues else advice}"


def add(kind: Kind, args: ToolArguments, workspace: Workspace, notices: Notices) -> str:
    origin = args.choice("scope", (PROJECT, GLOBAL), PROJECT)
    data = {**args.pick("text", "why"), **_fields(kind, args), "tags": args.texts("tags")}
    entry = add_entry(workspace, body_from(kind, data), origin=origin)
    pending = ", which is not committed" if origin == PROJECT else ""
    notices.add(f"The agent added {entry.id} in {entry.file}{pending}.")
    note = unmatched_note(workspace, entry)
    return f"Added {entry.id} in {entry.file}{pending}. It is in force from now on.{note}"


def _fields(kind: Kind, args: ToolArguments) -> Mapping[str, Any]:
    match kind:
        case Kind.HEURISTIC:
            return _triggers(args)
        case Kind.GUARD:
            return {**_triggers(args), **args.pick("action", "instead")}
        case Kind.REWRITE:
            return {**args.pick("from", "to", "operands", "directory"), "mode": args.get("action")}
    return {}


def _triggers(args: ToolArguments) -> dict[str, Any]:
    when = {}
    for name, key in TRIGGER_ARGUMENTS.items():
        if name in args:
            is_split = isinstance(args[name], str) and KEY_SYNTAX[key] in _COMMA_SEPARATED
            when[key] = args.texts(name) if is_split else args[name]
    if not isinstance(when.get("input", {}), Mapping):
        when["input"] = named_values(map(str, _listed(when["input"])), "`input`")
    unless = inline_triggers(_listed(args.get("unless", [])), "`unless`")
    unless += [{"passed": when.pop("passed")}] if "passed" in when else []
    if not when:
        raise UsageError(f"It needs a trigger: one of {', '.join(TRIGGER_ARGUMENTS)}.")
    return {"when": when, "unless": unless}


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
