"""Find what a git command would destroy: edits, staged versions, untracked files and commits."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from elf.git import overwrites
from elf.git.holdings import STASH, blob_id, count_unheld, current_ref, remote_names
from elf.git.repository import commit_id
from elf.git.status import Uncommitted, read_status, stash_ids, work_trees
from elf.losses import git_line
from elf.losses.certainty import require_no_moves
from elf.losses.git_line import Effect, arguments, subcommand
from elf.losses.operands import expanded, require_known, resolved, working_folder
from elf.losses.removal import Removal
from elf.losses.stakes import MOST_COMMITS, CannotTellError, CommandInLine, Commits, Staged, Stake
from elf.policy.disposable import classify, is_declared
from elf.shell.commands import Command
from elf.shell.touched import written_by
from elf.workspace.checkout import Checkout
from elf.workspace.paths import project_path

_FORCE = ("-f", "--force", "--discard-changes")
_PLAIN_GLOBAL_OPTIONS = ("-C", "--no-pager", "-P", "--no-optional-locks")
# What may come first on the line, by where the command takes its files from.
_BEFORE_REVISION = Effect.DISCARDS | Effect.UNSTAGES
_BEFORE_HEAD = _BEFORE_REVISION | Effect.SWITCHES | Effect.RESETS | Effect.FETCHES
_BEFORE_INDEX = _BEFORE_HEAD | Effect.STAGES | Effect.COMMITS


def may_destroy(command: Command) -> bool:
    """Return whether this is a git command of a form that can lose work."""
    if command.has("-h", "--help"):
        return False
    match subcommand(command):
        case "checkout":
            return command.has(*_FORCE, "--pathspec-from-file") or (
                bool(arguments(command)) and not command.has("-b", "-B", "--orphan")
            )
        case "switch":
            return command.has(*_FORCE)
        case "restore":
            return command.has("-W", "--worktree") or not command.has("-S", "--staged")
        case "reset":
            return command.has("--hard")
        case "clean":
            return command.has(*_FORCE) and not command.has("-n", "--dry-run")
        case "branch":
            is_forced = command.has("-D") or (
                command.has("-d", "--delete") and command.has(*_FORCE)
            )
            return is_forced and not command.has("-r", "--remotes")
        case "worktree":
            return arguments(command)[:1] == ["remove"] and command.has(*_FORCE)
        case "stash":
            return arguments(command)[:1] in (["drop"], ["clear"])
    return False


def assess(step: CommandInLine, stake: Stake) -> None:
    command = step.command
    for option in command.parsed.options:
        if option.position < command.parsed.operands[0]:
            if option.name not in _PLAIN_GLOBAL_OPTIONS:
                raise CannotTellError(f"git's {option.name} may change what it acts on")
        elif option.name == "--pathspec-from-file":
            raise CannotTellError("its paths are in a file")
    for word in command.args:
        require_known(word, command)
    folder = os.path.realpath(working_folder(command))
    checkout = Checkout.around(Path(folder))
    if _is_throwaway(step, checkout):
        require_no_moves(step, [folder])
    elif checkout is None or not os.path.isdir(folder):
        raise CannotTellError(f"there is no repository at {folder} yet")
    else:
        _FORMS[subcommand(command)](_Git(step, stake, checkout, Path(folder)))


def _is_throwaway(step: CommandInLine, checkout: Checkout | None) -> bool:
    """Return whether the command acts on a repository that lies wholly in a temp folder."""

    def is_temporary(path: str) -> bool:
        return classify(path, step.command, step.call.root) == ("temp", True)

    if not is_temporary(step.command.directory) or subcommand(step.command) == "worktree":
        return False
    earlier = {subcommand(each) for each in step.before}
    if checkout is None:
        return bool(earlier & {"init", "clone"}) and "worktree" not in earlier
    project = Checkout.around(step.call.root)
    is_ours = project is not None and project.common_dir == checkout.common_dir
    return not is_ours and is_temporary(checkout.common_dir.as_posix())


class _Git:
    """Works out the stake of one git command, with a method for each subcommand."""

    def __init__(self, step: CommandInLine, stake: Stake, checkout: Checkout, folder: Path) -> None:
        self._step, self._stake, self._command = step, stake, step.command
        self._checkout, self._folder, self._top = checkout, folder, checkout.root.as_posix()
        self._removal = Removal(step, stake)

    def checkout(self) -> None:
        command, words = self._command, arguments(self._command)
        if command.parsed.dashes is not None:
            paths = command.operands(command.parsed.dashes)
            revisions = words[: len(words) - len(paths)]
        elif words and (self._find_branch(words[0]) or command.has("-b", "-B")):
            revisions, paths = words[:1], words[1:]
        else:
            revisions, paths = [], words
        if paths:
            keeps_added = not command.has("--no-overlay")
            self._overwrite(next(iter(revisions), None), paths, keeps_added=keeps_added)
        elif command.has(*_FORCE):
            self.switch()

    def switch(self) -> None:
        flags = self._command.flags(self._command.parsed.operands[0])
        if flags & {"-B", "-C", "--force-create", "--orphan"}:
            raise CannotTellError("it also replaces a branch")
        revision = next(iter(arguments(self._command)), "HEAD")
        revision = self._find_branch(revision) or revision
        self._overwrite(revision, [])
        if revision != "HEAD" and current_ref(self._checkout.root) == "HEAD":
            self._abandon("HEAD", held=[self._commit(revision)])

    def restore(self) -> None:
        staged = self._command.has("-S", "--staged")
        *_, source = ["HEAD" if staged else None, *self._command.values("-s", "--source")]
        if paths := arguments(self._command):
            self._overwrite(source, paths, keeps_index=not staged)

    def reset(self) -> None:
        revision = next(iter(arguments(self._command)), "HEAD")
        self._overwrite(revision, [])
        if revision != "HEAD":
            self._abandon(current_ref(self._checkout.root), held=[self._commit(revision)])

    def clean(self) -> None:
        command, step = self._command, self._step
        options = [o.name for o in command.parsed.options if o.name in ("-d", "-x", "-X", *_FORCE)]
        takes_repositories = sum(option in _FORCE for option in options) > 1
        options += [f"--exclude={pattern}" for pattern in command.values("-e", "--exclude")]
        takes_more = takes_repositories or command.has("-x", "-X")
        words = arguments(command)
        pathspecs = self._pathspecs(words)
        if takes_more or not git_line.has_stashed(step, self._checkout, words, untracked=True):
            for name in overwrites.cleaned(self._folder, self._seconds(), options, pathspecs):
                self._removal.add(resolved(str(self._folder), name.rstrip("/")))
        require_no_moves(step, self._reach(words or ["."]))
        effects = git_line.earlier_effects(step, self._checkout, _BEFORE_INDEX & ~Effect.SWITCHES)
        if Effect.UNSTAGES in effects:  # which leaves the files that were added untracked
            status = read_status(self._folder, self._seconds(), pathspecs=pathspecs or ["."])
            for change in status.changes:
                if change.kind in ("tracked", "submodule") and not change.head_blob:
                    self._removal.add(f"{self._top}/{change.path}")
        if not command.has("-x") and self._ignore_rules_may_change(effects):
            raise CannotTellError("the line first changes what git ignores: run that on its own")

    def branch(self) -> None:
        for word in arguments(self._command):
            if word == "-" or "@{" in word:
                raise CannotTellError(f"{word} may be any branch: spell it out")
            for name in expanded(word, self._step):
                self._abandon(f"refs/heads/{name}")
        tolerated = _BEFORE_HEAD & ~Effect.RESETS | Effect.STAGES | Effect.MOVES_BRANCH
        git_line.earlier_effects(self._step, self._checkout, tolerated)

    def worktree(self) -> None:
        trees = work_trees(self._checkout)
        for name in (
            name for w in arguments(self._command)[1:] for name in expanded(w, self._step)
        ):
            path = os.path.realpath(self._folder / name)
            # Git also takes the end of a work tree's path.
            for top in (top for top in trees if top == path or top.endswith(f"/{name}")):
                self._remove_work_tree(top)
        git_line.earlier_effects(self._step, self._checkout, _BEFORE_INDEX | Effect.MOVES_BRANCH)

    def stash(self) -> None:
        """Note the stashes for a copy. To drop one always takes the person's yes."""
        ids = stash_ids(self._checkout.common_dir)
        action, *names = arguments(self._command)
        if action == "drop":
            number = re.search(r"\d+", "".join(names))
            ids = ids[int(number[0]) if number else 0 :][:1]
        self._stake.commits += [Commits(self._top, STASH, id, 1) for id in reversed(ids)]

    def _overwrite(
        self,
        revision: str | None,
        words: Sequence[str],
        *,
        keeps_added: bool = False,
        keeps_index: bool = False,
    ) -> None:
        """Add what is lost when files are taken from a revision, or from the index for None."""
        step, pathspecs = self._step, self._pathspecs(words)
        tolerated = {None: _BEFORE_INDEX, "HEAD": _BEFORE_HEAD}.get(revision, _BEFORE_REVISION)
        effects = git_line.earlier_effects(step, self._checkout, ~Effect.NONE)
        status = read_status(self._folder, self._seconds(), pathspecs=pathspecs, untracked=False)
        letters = {}
        if revision and (status.head or revision != "HEAD"):
            commit = self._commit(revision)
            letters = overwrites.differences(self._folder, self._seconds(), commit, pathspecs)
        from_index = revision is None and Effect.UNSTAGES not in effects
        is_stashed = git_line.has_stashed(step, self._checkout, words)
        for change in status.changes:
            is_kept = keeps_added and letters.get(change.path) == "A"
            if change.kind == "submodule":
                self._require_no_recursion(change.path)
            elif not (is_stashed or is_kept) and (change.is_edited or not from_index):
                self._lose_change(self._top, change, keeps_index=from_index or keeps_index)
        changed = {change.path for change in status.changes}
        for path, letter in letters.items():
            self._stake.changes_ignore_rules |= path.endswith(".gitignore")
            if letter == "D" and path not in changed:  # whatever is there now is untracked
                self._make_room(f"{self._top}/{path}")
        self._lose_unwatched(self._top, self._folder, pathspecs)
        require_no_moves(step, self._reach(words))
        git_line.earlier_effects(step, self._checkout, tolerated)

    def _lose_change(self, top: str, change: Uncommitted, *, keeps_index: bool = False) -> None:
        path, call = f"{top}/{change.path}", self._step.call
        if is_declared(project_path(call.root, path), call.disposable):
            return
        if os.path.isdir(path) or not os.path.lexists(path):
            self._make_room(path)
        if os.path.islink(path) or not os.path.isdir(path):
            self._stake.files.append(path)
        if change.is_staged and change.index_blob and not keeps_index:
            self._stake.staged.append(
                Staged(top, change.path, change.index_mode, change.index_blob)
            )

    def _make_room(self, path: str) -> None:
        """Add what git removes to write a file: what is at its path, or in place of a folder."""
        folders = (each for each in Path(path).parents if each.is_relative_to(self._top))
        in_the_way = [each for each in folders if each.is_symlink() or each.is_file()]
        self._removal.add(in_the_way[-1].as_posix() if in_the_way else path)

    def _lose_unwatched(self, top: str, folder: Path, pathspecs: Sequence[str]) -> None:
        for name, blob in overwrites.unwatched_files(folder, self._seconds(), pathspecs).items():
            self._step.deadline.check()
            if blob_id(Path(top, name)) not in (blob, ""):
                self._stake.unwatched.append(f"{top}/{name}")

    def _require_no_recursion(self, submodule: str) -> None:
        is_asked = any(each.name.startswith("--recurse") for each in self._command.parsed.options)
        if is_asked or overwrites.recurses_into_submodules(self._folder, self._seconds()):
            raise CannotTellError(f"it reaches into the submodule {submodule}")

    def _remove_work_tree(self, top: str) -> None:
        for change in read_status(Path(top), self._seconds(), ignored=True).changes:
            if change.kind == "tracked":
                self._lose_change(top, change)
            else:
                self._removal.add(f"{top}/{change.path.rstrip('/')}")
        self._lose_unwatched(top, Path(top), [])
        if current_ref(Path(top)) == "HEAD":
            self._abandon("HEAD", top=Path(top))
        if (checkout := Checkout.at(Path(top))) and (checkout.git_dir / "modules").exists():
            raise CannotTellError("the repositories of its submodules go with it")
        require_no_moves(self._step, [top])

    def _abandon(self, ref: str, *, held: Sequence[str] = (), top: Path | None = None) -> None:
        """Add the commits that are lost when a ref is moved or deleted."""
        top, step = top or self._checkout.root, self._step
        if (tip := commit_id(top, ref)) is None:
            return
        without = {ref, *git_line.dropped_refs(step)}
        if git_line.drops_remote_branches(step):
            name = ref.removeprefix("refs/heads/")
            without |= {f"refs/remotes/{remote}/{name}" for remote in self._remotes()}
        held = [*held, *git_line.newly_held(step, self._checkout)]
        if number := count_unheld(top, tip, without=without, held=held, most=MOST_COMMITS):
            self._stake.commits.append(Commits(self._top, ref, tip, number))

    def _ignore_rules_may_change(self, effects: Effect) -> bool:
        step = self._step
        touched = [path for each in step.before for path in written_by(each)]
        touched += [p for each in step.before if each.program in ("rm", "mv") for p in each.args]
        if effects & (Effect.DISCARDS | Effect.RESETS):
            touched += [each.path for each in read_status(self._folder, self._seconds()).changes]
        is_touched = any(path.endswith((".gitignore", "info/exclude")) for path in touched)
        return is_touched or any(stake.changes_ignore_rules for stake in step.earlier_stakes)

    def _pathspecs(self, words: Sequence[str]) -> list[str]:
        return [name for word in words for name in expanded(word, self._step)]

    def _reach(self, words: Sequence[str]) -> list[str]:
        """Return the files and folders that pathspecs can match. Git's `*` crosses slashes."""
        if not words or any(word.startswith(":") for word in words):
            return [self._top]
        return [resolved(str(self._folder), re.sub(r"[^/]*[*?\[].*", "", word)) for word in words]

    def _find_branch(self, word: str) -> str | None:
        """Return the revision that checkout takes a word for, which may be a remote's branch."""
        names = ["@{-1}" if word == "-" else word]
        if not os.path.lexists(self._folder / word):
            names += [f"refs/remotes/{remote}/{word}" for remote in self._remotes()]
        is_path = word.startswith((":", ".")) or "*" in word
        return next((n for n in names if not is_path and commit_id(self._checkout.root, n)), None)

    def _commit(self, revision: str) -> str:
        if (commit := commit_id(self._checkout.root, revision)) is None:
            raise CannotTellError(f"{revision} names no commit yet")
        return commit

    def _remotes(self) -> list[str]:
        return remote_names(self._checkout.root)

    def _seconds(self) -> float:
        return self._step.deadline.check()


_FORMS: dict[str, Callable[[_Git], None]] = {
    form.__name__: form
    for form in (
        *(_Git.checkout, _Git.switch, _Git.restore, _Git.reset),
        *(_Git.clean, _Git.branch, _Git.worktree, _Git.stash),
    )
}
