"""`elf doctor`: check each way in which ELF could silently do less than people think."""

import re
import shutil
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from functools import partial

from elf.compiler.catalog import Catalog
from elf.hosts.diagnosis import Diagnosis
from elf.hosts.table import DEFAULT_HOST, MCP_CLIENT, wirings
from elf.hosts.wiring import DEFAULT_COMMAND
from elf.model.entries import BUILTIN, Kind
from elf.model.errors import ElfError
from elf.obligations.needs import guards_needing_git
from elf.recall.models import model_status
from elf.review.cues import CUES_ADVICE, lacking_cues
from elf.review.packages import package_notes
from elf.settings.resolution import explain, resolve
from elf.setup.connections import Connections
from elf.setup.engine_check import check_engine
from elf.setup.ignores import ignored_files
from elf.store.opening import journal_of
from elf.store.sessions import Sessions
from elf.syntax.encoding import decode
from elf.workspace.changes import content
from elf.workspace.project import Workspace

_SHOWN_PROBLEMS = 10
_SHOWN_FAULTS = 5
_RECENT_SECONDS = 7 * 86_400
_LOG_LINE = re.compile(r"^\d{4}-\d\d-\d\dT\S+ .*", re.M)


def examine(workspace: Workspace, trusts: Callable[[Sequence[str]], bool]) -> list[Diagnosis]:
    """Run every check. `trusts` says whether a command from the project's files may be run."""
    connections = Connections(workspace)
    diagnoses = list(_engines(workspace, connections, trusts))
    diagnoses += connections.diagnoses
    for name in connections.commands:
        diagnoses += wirings()[name].diagnose_program(workspace.root)
    checks: dict[str, Callable[[Workspace], Iterator[Diagnosis]]] = {
        "model": _model,
        "entries": _entries,
        "ignored": lambda workspace: ignored_files(workspace, connections.team_files),
        "hooks": lambda workspace: _activity(workspace, connections.commands),
        "faults": _faults,
    }
    for name, check in checks.items():
        try:
            diagnoses += check(workspace)
        except (ElfError, OSError) as error:  # the other checks may explain it
            diagnoses.append(Diagnosis(name, "error", str(error)))
    return diagnoses


def _engines(
    workspace: Workspace, connections: Connections, trusts: Callable[[Sequence[str]], bool]
) -> Iterator[Diagnosis]:
    def may_run(command: Sequence[str]) -> bool:
        return command not in connections.project_commands or trusts(command)

    hosts = {command: name for name, command in connections.commands.items()}
    for written, name in (hosts or {DEFAULT_COMMAND: DEFAULT_HOST}).items():
        command = wirings()[name].expanded(written)
        yield check_engine(workspace.root, written, command, partial(may_run, written))


def _model(workspace: Workspace) -> Iterator[Diagnosis]:
    status = model_status(workspace.home, resolve(workspace)[0].settings)
    is_whole = (status.path and not status.lacks_reranker) or status.state == "off"
    yield Diagnosis("model", "ok" if is_whole else "warning", status.note)


def _entries(workspace: Workspace) -> Iterator[Diagnosis]:
    with Catalog(workspace) as catalog:
        entries, problems = catalog.entries(), catalog.problems()
        in_force = [entry for entry in entries if catalog.in_force(entry)]
        uncued = len(lacking_cues(catalog))
        needing_git = guards_needing_git(catalog.rulebook())
    built_in = sum(entry.origin == BUILTIN for entry in in_force)
    counts = f"{len(in_force)} entries, of which {built_in} are built in"
    yield Diagnosis("entries", "ok", f"In force for {workspace.root}: {counts}.")
    yield from (Diagnosis("entries", "warning", note) for note in package_notes(workspace))
    if uncued:
        lack = "1 memory lacks" if uncued == 1 else f"{uncued:,} memories lack"
        message = f"{lack} cues, without which recall misses most paraphrases."
        yield Diagnosis("cues", "warning", message, CUES_ADVICE)
    if needing_git and workspace.checkout is None:
        message = f"Outside git, these guards are not in force: {', '.join(needing_git)}."
        yield Diagnosis("guards", "warning", message, "Run `git init`.")
    errors = [problem for problem in problems if problem.severity == "error"]
    for problem in errors[:_SHOWN_PROBLEMS]:
        yield Diagnosis("entries", "error", str(problem))
    if (more := len(errors) - _SHOWN_PROBLEMS) > 0:
        yield Diagnosis("entries", "error", f"And {more} more.", "Run `elf check`.")
    guards = [entry for entry in entries if entry.origin == BUILTIN and entry.kind is Kind.GUARD]
    standing = {entry.id for entry in in_force}
    yield from _switched_off(workspace, {guard.id: guard.id in standing for guard in guards})


def _switched_off(workspace: Workspace, built_in: dict[str, bool]) -> Iterator[Diagnosis]:
    """Warn of disabled guards. `built_in` maps each built-in one to whether it is in force."""
    settings = explain(workspace)[0]
    if not settings["guard"].value:
        yield Diagnosis("guards", "warning", f"{settings['guard'].source} switches guards off.")
    disabled = {id.casefold() for id in settings["disable"].value}
    for id, stands in built_in.items():
        if id.casefold() in disabled:
            held = " It holds until that is committed." if stands else ""
            yield Diagnosis("guards", "warning", f"{id} is disabled.{held}", "See `elf config`.")


def _activity(workspace: Workspace, hosts: Collection[str]) -> Iterator[Diagnosis]:
    with closing(journal_of(workspace)) as journal:
        sessions = Sessions(journal, workspace.key)
        heartbeats = [beat for beat in sessions.heartbeats() if beat.host != MCP_CLIENT]
        mutes = sessions.mutes()
    for host, event, at in heartbeats:
        message = f"A hook last fired {_duration(time.time() - at)} ago: {event}, from {host}."
        yield Diagnosis("hooks", "ok", message)
    if not heartbeats:
        advice = "Restart your agent, send it a prompt, and run `elf doctor` again."
        yield Diagnosis("hooks", "warning", "No hook has ever fired in this project.", advice)
    # A team wires hosts that this person never opens, so only an installed one is expected to call.
    for name in filter(shutil.which, hosts):
        wiring = wirings()[name]
        if wiring.first_use and not any(beat.host == name for beat in heartbeats):
            message = f"{wiring.title} has never called ELF in this project."
            yield Diagnosis("hooks", "warning", message, wiring.first_use)
    for id, until in mutes.items():
        yield Diagnosis(
            "mutes", "warning", f"{id} is muted for {_duration(until - time.time())} more."
        )
    yield from (Diagnosis("faults", "warning", notice) for notice in journal.notices)


def _faults(workspace: Workspace) -> Iterator[Diagnosis]:
    since = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() - _RECENT_SECONDS))
    for log in (workspace.home.log, *(log for each in wirings().values() for log in each.logs())):
        lines = _LOG_LINE.findall(decode(content(log) or b""))
        if recent := [line.rstrip() for line in lines if line >= since]:
            message = f"{log} has {len(recent)} from the last week. The latest:"
            yield Diagnosis("faults", "warning", "\n  ".join([message, *recent[-_SHOWN_FAULTS:]]))


def _duration(seconds: float) -> str:
    units = (("day", 86_400), ("hour", 3600), ("minute", 60))
    unit, length = next((each for each in units if seconds >= 2 * each[1]), ("second", 1))
    count = round(max(seconds, 0) / length)
    return f"{count} {unit}{'s' * (count != 1)}"
