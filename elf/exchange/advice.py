"""Tell the person what an import's entries cost, and what is left for them to do."""

from collections.abc import Sequence
from pathlib import Path

from elf.exchange.discovery import ignored_by_git, is_ignored
from elf.exchange.pieces import distinct_pieces
from elf.exchange.reading import Reading
from elf.exchange.report import ImportReport
from elf.hosts.instructions import LoadedInstructions
from elf.hosts.table import host_named
from elf.model.entries import PRIVATE, Rule
from elf.model.settings import Settings
from elf.workspace.project import Workspace

_BYTES_PER_TOKEN = 4


def advise(
    workspace: Workspace,
    readings: Sequence[Reading],
    settings: Settings,
    report: ImportReport,
    *,
    searched: bool,
) -> None:
    shared = [each for each in readings if each.passages and each.source.origin != PRIVATE]
    loaded = LoadedInstructions(workspace, host_named("opencode")).paths
    for reading in shared:
        _advise_on_file(reading, settings, is_loaded=any(map(reading.source.path.samefile, loaded)))
    always = (
        piece.whole.text for piece in distinct_pieces(shared) if isinstance(piece.whole, Rule)
    )
    report.always_tokens = _tokens("\n".join(always))
    advise_on_leftovers(report)
    if report.entries and is_ignored(workspace.entries, ignored_by_git(workspace)):
        report.notes.append(
            "Git ignores .opencode/elf, so the team will not get these entries. "
            "`git check-ignore -v .opencode/elf` says why: opencode-learning, for one, "
            "writes a .opencode/.gitignore that hides everything."
        )
    if searched and (Path.home() / ".opencode/elf/memory.db").is_file():
        report.notes.append(
            "opencode-elf also has a store of your own. "
            "`elf import ~/.opencode/elf/memory.db` makes global entries of it."
        )
    if report.always_tokens and report.entries:
        report.notes.append(
            f"The rules that always apply cost about {report.always_tokens:,} tokens in every "
            "request. To cut that, have the agent draft guards from them (`/elf enforce` in "
            "OpenCode, or else ask for the `elf` tool's `enforce` mode), and give a trigger, such "
            "as a glob, to those that matter only for some files."
        )


def advise_on_leftovers(report: ImportReport) -> None:
    if report.leftovers:
        report.notes.append(
            "An older version of ELF imported these, and their sections are gone: "
            f"{', '.join(report.leftovers)}. They stay in force. "
            "`elf import --prune` removes them."
        )


def _advise_on_file(reading: Reading, settings: Settings, *, is_loaded: bool) -> None:
    if reading.report.status != "imported":
        return
    if is_loaded:
        reading.report.note(
            f"OpenCode loads this file itself ({reading.source.path.stat().st_size:,} bytes), "
            "so ELF gives these entries only to hosts that do not."
        )
    triggered = "".join(each.text for each in reading.passages if each.activation.when)
    if len(triggered) > settings.max_chars:
        reading.report.note(
            f"Its trigger brings {len(triggered):,} characters, about {_tokens(triggered):,} "
            "tokens, into a session, a block at a time. "
            "Consider removing the entries that the model does not need."
        )


def _tokens(text: str) -> int:
    """Estimate the tokens in a text. Bytes serve better than characters for other scripts."""
    return -(-len(text.encode(errors="replace")) // _BYTES_PER_TOKEN)
