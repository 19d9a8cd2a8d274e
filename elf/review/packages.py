"""Find a monorepo's other projects, for the reports that must not pass over them in silence."""

import posixpath
from contextlib import suppress

from elf.git.process import NO_NETWORK, GitError, names, run_git
from elf.workspace.project import ENTRIES_FOLDER, Workspace

_ENTRY_FILES = (f":(glob)**/{ENTRIES_FOLDER}", f":(glob)**/{ENTRIES_FOLDER}/**/*.y*ml")
_SHOWN = 10


def package_notes(workspace: Workspace) -> list[str]:
    """Say which packages below this project have entries, since those do not apply here."""
    notes, below = [], _packages(workspace)
    for package in below[:_SHOWN]:
        notes.append(
            f"The entries in {package}/{ENTRIES_FOLDER} do not apply here, but only to an agent "
            f"that is opened in {package}. Run `elf check` there to check them."
        )
    if more := below[_SHOWN:]:
        notes.append(f"Nor do those of {', '.join(more)}.")
    return notes


def projects_to_compare(workspace: Workspace, old: str, new: str) -> list[str]:
    """Return the bases of the projects above this one, and of those below, removed ones too."""
    changed = _projects(workspace, "diff-tree", "-r", "--name-only", "--relative", old, new)
    return [*workspace.above, *sorted({*changed, *_packages(workspace)})]


def _packages(workspace: Workspace) -> list[str]:
    with suppress(GitError):  # outside git, there is no monorepo
        return _projects(workspace, "ls-files", "--cached", "--others", "--exclude-standard")
    return []


def _projects(workspace: Workspace, command: str, *options: str) -> list[str]:
    """Return the projects below the root that hold the entry files which a git command lists."""
    env = {**NO_NETWORK, "GIT_LITERAL_PATHSPECS": "0"}
    files = names(run_git(workspace.root, command, "-z", *options, "--", *_ENTRY_FILES, env=env))
    folders = {posixpath.normpath(f"./{file}".partition(f"/{ENTRIES_FOLDER}")[0]) for file in files}
    return sorted(folders - {"."})
