"""`elf doctor`: every way in which ELF could be silently doing less than people think."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from elf.compiler.catalog import Catalog
from elf.model.entries import BUILTIN, Kind
from elf.model.errors import ElfError
from elf.recall.models import model_status
from elf.settings.resolution import explain, resolve
from elf.setup.findings import Finding
from elf.setup.ignores import hidden_files
from elf.setup.programs import DEFAULT_COMMAND, check_engine, check_opencode
from elf.setup.wiring import Wiring
from elf.store.opening import journal_of
from elf.store.sessions import Sessions
from elf.workspace.changes import content
from elf.workspace.project import Workspace

_SHOWN_PROBLEMS = 10
_SHOWN_FAULTS = 5
_RECENT_SECONDS = 7 * 86_400
_LOG_LINE = re.compile(r"^\d{4}-\d\d-\d\dT\S+ .*", re.M)


def examine(workspace: Workspace) -> list[Finding]:
    wiring = Wiring.of(workspace)
    commands = dict.fromkeys(wiring.commands.values()) or [DEFAULT_COMMAND]
    findings = [*(check_engine(workspace.root, command) for command in commands), *wiring.findings]
    if "opencode" in wiring.commands:
        findings += check_opencode(workspace.root)
    checks: dict[str, Callable[[Workspace], Iterator[Finding]]] = {
        "model": _model,
        "entries": _entries,
        "ignored": lambda workspace: hidden_files(workspace, wiring.shared_files),
        "hooks": _activity,
        "faults": _faults,
    }
    for name, check in checks.items():
        try:
            findings += check(workspace)
        except (ElfError, OSError) as error:  # the other checks may explain it
            findings.append(Finding(name, "error", str(error)))
    return findings


def _model(workspace: Workspace) -> Iterator[Finding]:
    status = model_status(workspace.home, resolve(workspace)[0].settings)
    yield Finding("model", "ok" if status.path or status.state == "off" else "warning", status.note)


def _entries(workspace: Workspace) -> Iterator[Finding]:
    with Catalog(workspace) as catalog:
        entries, problems = catalog.entries(), catalog.problems()
        in_force = [entry for entry in entries if catalog.in_force(entry)]
    built_in = sum(entry.origin == BUILTIN for entry in in_force)
    counts = f"{len(in_force) - built_in} of yours and {built_in} built-in"
    yield Finding("entries", "ok", f"In force for {workspace.root}: {counts}.")
    errors = [problem for problem in problems if problem.severity == "error"]
    for problem in errors[:_SHOWN_PROBLEMS]:
        yield Finding("entries", "error", str(problem))
    if (more := len(errors) - _SHOWN_PROBLEMS) > 0:
        yield Finding("entries", "error", f"And {more} more.", "Run `elf check`.")
    guards = [entry for entry in entries if entry.origin == BUILTIN and entry.kind is Kind.GUARD]
    standing = {entry.id for entry in in_force}
    yield from _switched_off(workspace, {guard.id: guard.id in standing for guard in guards})


def _switched_off(workspace: Workspace, built_in: dict[str, bool]) -> Iterator[Finding]:
    """`built_in` says of each built-in guard whether it is still in force."""
    settings = explain(workspace)[0]
    if not settings["guard"].value:
        yield Finding("guards", "warning", f"{settings['guard'].source} switches guards off.")
    disabled = {id.casefold() for id in settings["disable"].value}
    for id, stands in built_in.items():
        if id.casefold() in disabled:
            held = " It holds until that is committed." if stands else ""
            yield Finding("guards", "warning", f"{id} is disabled.{held}", "See `elf config`.")


def _activity(workspace: Workspace) -> Iterator[Finding]:
    with closing(journal_of(workspace)) as journal:
        sessions = Sessions(journal, workspace.key)
        heartbeats, mutes = sessions.heartbeats(), sessions.mutes()
    for host, event, at in heartbeats:
        message = f"A hook last fired {_span(time.time() - at)} ago: {event}, from {host}."
        yield Finding("hooks", "ok", message)
    if not heartbeats:
        advice = "Restart your agent, send it a prompt, and run `elf doctor` again."
        yield Finding("hooks", "warning", "No hook has ever fired in this project.", advice)
    for id, until in mutes.items():
        yield Finding("mutes", "warning", f"{id} is muted for {_span(until - time.time())} more.")
    yield from (Finding("faults", "warning", notice) for notice in journal.notices)


def _faults(workspace: Workspace) -> Iterator[Finding]:
    # The shim has its own log, since it must write when there is no engine.
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    since = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() - _RECENT_SECONDS))
    for log in (workspace.home.log, data / "opencode" / "log" / "elf.log"):
        lines = _LOG_LINE.findall((content(log) or b"").decode(errors="replace"))
        if recent := [line.rstrip() for line in lines if line >= since]:
            message = f"{log} has {len(recent)} from the last week. The latest:"
            yield Finding("faults", "warning", "\n  ".join([message, *recent[-_SHOWN_FAULTS:]]))


def _span(seconds: float) -> str:
    units = (("day", 86_400), ("hour", 3600), ("minute", 60))
    unit, length = next((each for each in units if seconds >= 2 * each[1]), ("second", 1))
    count = round(max(seconds, 0) / length)
    return f"{count} {unit}{'s' * (count != 1)}"
