"""Add git's versions to the project's files: a followed branch, pending proposals and sources.

All of it is read from what has been fetched. With none of the three, pygit2 is never imported.
"""

import posixpath
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from elf.compiler.overlay.merge import Incoming, blob_file, merged
from elf.compiler.sources import SourceFile
from elf.model.entries import Kind
from elf.model.errors import ElfError, Problem
from elf.model.settings import Settings, Source
from elf.workspace.mirrors import Mirror
from elf.workspace.project import ENTRIES_FOLDER, Workspace
from elf.workspace.proposals import proposal_files, proposals
from elf.workspace.stamps import is_entry_file

if TYPE_CHECKING:
    from elf.git.trees import Blob

_CONFIG = f"{ENTRIES_FOLDER}/config.yaml"
_REF_PREFIXES = ("", "refs/", "refs/heads/", "refs/remotes/", "refs/tags/")


@dataclass
class Overlaid:
    files: list[SourceFile]
    problems: list[Problem] = field(default_factory=list)


def overlay(
    workspace: Workspace, settings: Settings, files: list[SourceFile], kinds: Collection[Kind]
) -> Overlaid:
    """Apply the followed branch, proposals and sources to the files on disk, which stay first."""
    overlaid = Overlaid(files)
    _follow(overlaid, workspace, settings.follow, kinds)
    _add_pending(overlaid, workspace, settings.follow, kinds)
    add_sources(overlaid, workspace, settings.sources, kinds)
    return overlaid


def may_overlay(workspace: Workspace, settings: Settings) -> bool:
    """Return whether `overlay` has anything to apply."""
    with suppress(OSError):  # which `overlay` reports
        return settings.follow is not None or bool(settings.sources or proposals(workspace))
    return True


def committed(workspace: Workspace, settings: Settings, kinds: Collection[Kind]) -> Overlaid:
    """Apply the followed branch and sources to HEAD's files. Unmerged proposals do not count."""
    if workspace.checkout is None:
        return Overlaid([])
    from elf.git.links import linked_files_at

    folder = workspace.in_repository(ENTRIES_FOLDER)
    blobs = _entry_blobs(partial(linked_files_at, workspace.top, "HEAD"), folder, kinds)
    overlaid = Overlaid([blob_file(name, blob) for name, blob in blobs.items()])
    _follow(overlaid, workspace, settings.follow, kinds)
    add_sources(overlaid, workspace, settings.sources, kinds)
    return overlaid


def watched(workspace: Workspace, settings: Settings) -> list[Path]:
    """Return files of which at least one changes whenever the result of `overlay` would."""
    files = proposal_files(workspace)
    files += [Mirror.of(workspace, source).marker for source in settings.sources]
    if settings.follow and settings.follow.isprintable() and (checkout := workspace.checkout):
        refs = [prefix + settings.follow for prefix in _REF_PREFIXES]
        files += [file for ref in refs for file in checkout.ref_files(ref)]
        files += [*checkout.head_files(), checkout.common_dir / "shallow"]
    return list(dict.fromkeys(files))


def is_of_kinds(name: str, kinds: Collection[Kind]) -> bool:
    return Kind.of_name(name) in kinds and is_entry_file(name)


def add_sources(
    overlaid: Overlaid, workspace: Workspace, sources: Iterable[Source], kinds: Collection[Kind]
) -> None:
    for source in sources:
        try:
            files = _source_files(workspace, source, kinds)
        except ElfError as error:
            message = f"The entries of the source `{source.name}` are not in force."
            file, line = _place_of(workspace, "sources")
            overlaid.problems.append(Problem(file, line, "source-missing", message, str(error)))
        else:
            overlaid.files = [*overlaid.files, *files]


def _source_files(
    workspace: Workspace, source: Source, kinds: Collection[Kind]
) -> list[SourceFile]:
    from elf.git.mirrors import pinned_commit
    from elf.git.trees import files_at, has_folder

    mirror = Mirror.of(workspace, source)
    commit = pinned_commit(mirror, source.rev)
    if commit is None:
        raise ElfError(f"Its revision {source.rev} has not been fetched: run `elf sync`.")
    folder = posixpath.normpath("/" + source.path.replace("\\", "/")).lstrip("/")
    if not has_folder(mirror.folder, commit, folder):
        raise ElfError(f"It has no folder {source.path} at {source.rev}: check its `path`.")
    blobs = _entry_blobs(partial(files_at, mirror.folder, commit), folder, kinds)
    return [
        blob_file(name, blob, source.name, f"{source.name}:{posixpath.join(folder, name)}")
        for name, blob in blobs.items()
    ]


def _entry_blobs(
    list_files: Callable[..., Mapping[str, "Blob"] | None], folder: str, kinds: Collection[Kind]
) -> Mapping[str, "Blob"]:
    """Return a commit's entry files by name. Other kinds' folders, maybe huge, are skipped."""
    found = list_files(folder, only={kind.folder for kind in kinds}) or {}
    named = {path.removeprefix(f"{folder}/"): blob for path, blob in found.items()}
    return {name: blob for name, blob in named.items() if is_of_kinds(name, kinds)}


def _follow(
    overlaid: Overlaid, workspace: Workspace, branch: str | None, kinds: Collection[Kind]
) -> None:
    if branch is None:
        return
    try:
        _lay_over(overlaid, _upstream_changes(workspace, branch, kinds), kinds)
    except ElfError as error:
        message = f"ELF is not following {branch}."
        file, line = _place_of(workspace, "follow")
        problem = Problem(file, line, "follow-missing", message, str(error), "warning")
        overlaid.problems.append(problem)


def _place_of(workspace: Workspace, setting: str) -> tuple[str, int]:
    """Return the file and line, or the variable, that set a setting. Slow: only for errors."""
    from elf.settings.resolution import explain

    source = explain(workspace)[0][setting].source
    file, _, line = source.rpartition(":")
    if line.isdigit():
        return file, int(line)
    return _CONFIG if source == "default" else source, 1


def _upstream_changes(workspace: Workspace, branch: str, kinds: Collection[Kind]) -> list[Incoming]:
    from elf.git.repository import commit_id, merge_base
    from elf.git.trees import changes_between

    top, folder = workspace.require_top(), workspace.in_repository(ENTRIES_FOLDER)
    upstream = commit_id(top, branch)
    if upstream is None:
        raise ElfError("That branch has not been fetched: run `elf sync`.")
    base = merge_base(top, "HEAD", upstream)
    if base is None:
        advice = "In a shallow clone, run `git fetch --unshallow`."
        raise ElfError(f"HEAD shares no commit with it. {advice}")
    changes = changes_between(top, base, upstream, folder, only={kind.folder for kind in kinds})
    return [
        Incoming(name=path[len(folder) + 1 :], base=old, theirs=new, branch=branch, via="upstream")
        for path, (old, new) in sorted(changes.items())
    ]


def _add_pending(
    overlaid: Overlaid, workspace: Workspace, followed: str | None, kinds: Collection[Kind]
) -> None:
    try:
        _lay_over(overlaid, _pending_changes(workspace, followed), kinds)
    except (ElfError, OSError) as error:
        message = "Proposed entries are not in force."
        problem = Problem(ENTRIES_FOLDER, 1, "git-unreadable", message, str(error), "warning")
        overlaid.problems.append(problem)


def _pending_changes(workspace: Workspace, followed: str | None) -> list[Incoming]:
    """Return the proposed changes, newest first, since the first one to be applied wins."""
    if not proposals(workspace):
        return []
    from elf.compiler.overlay.pending import pending

    waiting = reversed(pending(workspace, followed))
    return [change for each in waiting for change in each.files.values()]


def _lay_over(overlaid: Overlaid, changes: Iterable[Incoming], kinds: Collection[Kind]) -> None:
    if changes := [change for change in changes if is_of_kinds(change.name, kinds)]:
        files = {file.name: file for file in overlaid.files}
        for change in changes:
            files[change.name] = merged(files.get(change.name), change)
        overlaid.files = list(files.values())
