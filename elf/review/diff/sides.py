"""Load the two sides of a diff. Nothing personal goes into them, so all see the same."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from elf.compiler.assemble import assemble
from elf.compiler.overlay.merge import blob_file
from elf.compiler.overlay.versions import Overlaid, add_sources, is_of_kinds
from elf.compiler.sources import SourceFile
from elf.compiler.tree import entry_files
from elf.git.links import linked_files_at
from elf.git.remotes import fetching
from elf.git.trees import Blob
from elf.hosts.table import team_configs, wirings
from elf.hosts.wiring import Files as Files
from elf.model.entries import BUILTIN, Kind
from elf.model.errors import ElfError
from elf.model.rulebook import Parsed, Rulebook
from elf.model.settings import Configuration, Settings
from elf.review.diff.report import Weakening
from elf.settings.resolution import project_settings
from elf.workspace.config_files import PROJECT_CONFIGS
from elf.workspace.project import ENTRIES_FOLDER, Workspace


@dataclass(frozen=True)
class Side:
    files: Files
    rulebook: Rulebook  # its `on_file` has only those memories whose files differ
    unread_sources: frozenset[str]


def committed_files(workspace: Workspace, revision: str | None) -> dict[str, Blob]:
    top, prefix = workspace.require_top(), workspace.prefix
    if not revision:
        return {}
    return {
        path.removeprefix(prefix): fetching(top, blob)
        for name in (ENTRIES_FOLDER, *team_configs())
        for path, blob in (linked_files_at(top, revision, prefix + name) or {}).items()
    }


def with_changes(files: Files, changes: Mapping[str, Blob | None]) -> dict[str, Blob]:
    return {name: blob for name, blob in {**files, **changes}.items() if blob}


def entry_name(path: str, kinds: Iterable[Kind] = Kind) -> str | None:
    """Return an entry file's name below the entries folder, or None for any other file."""
    name = path.removeprefix(f"{ENTRIES_FOLDER}/")
    return name if is_of_kinds(name, tuple(kinds)) else None


def read_sides(workspace: Workspace, before: Files, after: Files) -> tuple[Side, Side]:
    old, new = _Unparsed(workspace, before), _Unparsed(workspace, after)
    shared = old.sources.keys() & new.sources.keys()
    parsed = {
        key: _load(file)
        for key, file in (old.sources | new.sources).items()
        if key not in shared or Kind.of_name(file.name) is not Kind.MEMORY
    }
    return old.side(parsed), new.side(parsed)


def unhookings(before: Side, after: Side) -> list[Weakening]:
    """Return the changes to the hosts' config files that let calls bypass the guards."""
    found = (wiring.unhookings(before.files, after.files) for wiring in wirings().values())
    return [Weakening(name, reason) for pairs in found for name, reason in pairs]


class _Unparsed:
    def __init__(self, workspace: Workspace, files: Files) -> None:
        self._files = files
        configs = {name: files[name].read() for name in PROJECT_CONFIGS if name in files}
        self._settings, self._problems = project_settings(configs)
        self._unread: set[str] = set()
        found = [
            blob_file(name, blob) for path, blob in files.items() if (name := entry_name(path))
        ]
        for source in self._settings.sources:
            fetched = Overlaid([])
            add_sources(fetched, workspace, [source], tuple(Kind))
            found += fetched.files
            self._problems += fetched.problems
            if fetched.problems:
                self._unread.add(source.name)
        found += entry_files(workspace, BUILTIN, Kind)
        self.sources = {(file.origin, file.name, file.stamp): file for file in found}

    def side(self, parsed: Mapping[tuple[str, str, str], Parsed]) -> Side:
        settings = self._settings
        rulebook = assemble(
            (parsed[key] for key in self.sources if key in parsed),
            Configuration(settings=settings, personal=Settings(), committed=settings),
            problems=self._problems,
        )
        return Side(self._files, rulebook, frozenset(self._unread))


def _load(file: SourceFile) -> Parsed:
    """Parse a file. Raise if git cannot read it: taken for empty, it could hide a weakening."""
    parsed = file.load()
    for problem in parsed.problems:
        if problem.code == "unreadable":
            raise ElfError(str(problem))
    return parsed
