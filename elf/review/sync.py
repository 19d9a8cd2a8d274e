"""`elf sync`: fetch what `follow` and `sources` need. One failure does not stop the others."""

from dataclasses import dataclass, field

from elf.compiler.catalog import Catalog
from elf.git import remotes
from elf.git.branches import default_remote, remote_branch
from elf.git.mirrors import fetch_source, is_branch, pinned_commit
from elf.git.process import DEFAULT_TIMEOUT, without_credentials
from elf.model.errors import ElfError, Problem
from elf.model.settings import Settings, Source
from elf.review.sync_pins import move_pin
from elf.settings.resolution import resolve
from elf.workspace.mirrors import Mirror
from elf.workspace.project import Workspace

_OWN_PROBLEMS = ("follow-conflict", "follow-missing", "source-missing")


@dataclass(frozen=True, kw_only=True)
class SyncedSource:
    name: str
    url: str
    rev: str  # as it was configured
    commit: str  # now in force
    updated_in: str | None = None  # the file whose pin `--update` moved


@dataclass
class Synced:
    fetched: str | None = None  # the project's remote
    follow: str | None = None
    upstream: list[str] = field(default_factory=list)  # ids in force from the followed branch
    sources: list[SyncedSource] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def sync(workspace: Workspace, *, update: bool = False, timeout: float = DEFAULT_TIMEOUT) -> Synced:
    configuration, problems = resolve(workspace)
    settings = configuration.settings
    synced = Synced(follow=settings.follow, problems=problems)
    if workspace.checkout or settings.follow or not settings.sources:
        try:
            synced.fetched = _fetch_project(workspace, settings, timeout)
        except ElfError as error:
            synced.errors.append(str(error))
    for source in settings.sources:
        try:
            synced.sources.append(_sync_source(workspace, source, synced.notes, update, timeout))
        except ElfError as error:
            url = without_credentials(source.url)
            synced.errors.append(f"The source {source.name} ({url}) could not be synced:\n{error}")
    if settings.follow or settings.sources:
        with Catalog(workspace) as catalog:
            synced.upstream = [entry.id for entry in catalog.entries() if entry.via == "upstream"]
            synced.problems += [each for each in catalog.problems() if each.code in _OWN_PROBLEMS]
    return synced


def _fetch_project(workspace: Workspace, settings: Settings, timeout: float) -> str | None:
    top = workspace.require_top()
    followed = remote_branch(top, settings.follow) if settings.follow else None
    remote = followed.remote if followed else default_remote(top)
    if remote is None:
        return None
    try:
        remotes.fetch(top, remote, followed.name if followed else None, timeout)
    except ElfError as error:
        raise ElfError(f"{remote} could not be fetched:\n{error}") from error
    return remote


def _sync_source(
    workspace: Workspace, source: Source, notes: list[str], update: bool, timeout: float
) -> SyncedSource:
    mirror, updated_in = Mirror.of(workspace, source), None
    commit = pinned_commit(mirror, source.rev)
    if commit is None or is_branch(mirror, source.rev):
        commit = fetch_source(mirror, source.rev, timeout)
    moves = is_branch(mirror, source.rev)
    if update:
        latest = commit if moves else fetch_source(mirror, "HEAD", timeout)
        if moves or latest != commit:
            commit, updated_in = latest, move_pin(workspace, source, latest)
    elif moves:
        notes.append(
            f"The source {source.name} is on the branch {source.rev}, so its changes apply "
            "unreviewed at each sync. `elf sync --update` pins it."
        )
    url = without_credentials(source.url)
    return SyncedSource(
        name=source.name, url=url, rev=source.rev, commit=commit, updated_in=updated_in
    )
