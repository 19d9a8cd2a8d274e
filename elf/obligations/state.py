"""Answer the conditions' questions from the real work tree, for one event."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from elf.policy import globs
from elf.policy.state import Check, Run, State
from elf.store.cache import digest
from elf.workspace.checkout import Checkout
from elf.workspace.paths import is_absolute, project_path

if TYPE_CHECKING:
    from elf.git.snapshots import WorkTree
    from elf.git.status import Status

_MAX_DRIFT = (
    500  # files that differ between HEAD and a check's anchor, before a run takes a new one
)


class Facts:
    """One work tree's state, as all of its projects share it. Git is read on the first question."""

    def __init__(
        self,
        checkout: Checkout | None,
        runs: Callable[[str], Mapping[str, tuple[str, str]] | None],
        first_head: Callable[[], str | None],
        status: "Status | None" = None,
    ) -> None:
        """`first_head` returns what HEAD was when the session began, if that is known."""
        self.checkout = checkout
        self._runs = runs
        self.faults: list[Exception] = []
        self.assumed_first_head: str | None = None  # set if it was needed, and not known
        self._first_head = first_head
        self._status = status

    @contextmanager
    def asking(self) -> Iterator[None]:
        """Keep a fault for the caller, so that it cannot stop other guards from being judged."""
        try:
            yield
        except Exception as error:
            self.faults.append(error)

    @cached_property
    def runs(self) -> Callable[[str], Mapping[str, tuple[str, str]] | None]:
        return cache(self._runs)

    @cached_property
    def tree(self) -> "WorkTree":
        from elf.git.snapshots import WorkTree  # brings pygit2

        assert self.checkout is not None
        return WorkTree(self.checkout, self._status)

    @cached_property
    def changed(self) -> list[str]:
        """The files that differ from the branch's base."""
        tree = self.tree
        base = tree.branch_base() or self._first_head()
        if base is None:
            base = self.assumed_first_head = tree.head
        base = base if tree.has_commit(base) else tree.head  # history has been rewritten since
        committed = tree.differing(base, tree.head)
        # What is staged may undo what a commit changed.
        undone = {
            path
            for path in committed.intersection(tree.uncommitted)
            if tree.uncommitted[path].index_blob == tree.id_at(base, path) == tree.id_on_disk(path)
        }
        return sorted({*committed, *tree.uncommitted} - undone)

    def check_id(self, check: Check) -> str:
        return digest(str(check.root), check.command, check.globs)

    def content(self, check: Check, *, may_move_anchor: bool = False) -> str:
        """Identify the content of the check's files, by how it differs from an anchor commit.

        That costs as much as the change, where hashing all would cost as much as the repository.
        The anchor is that of the latest run, so that equal contents get equal names.
        """
        tree = self.tree
        anchor = next(iter(self.runs(self.check_id(check)) or ()), tree.head).partition(" ")[0]
        if not tree.has_commit(anchor) or (
            may_move_anchor and len(tree.differing(anchor, tree.head)) > _MAX_DRIFT
        ):
            anchor = tree.head
        touched = sorted({*tree.differing(anchor, tree.head), *tree.uncommitted})
        ids = (
            (p, tree.id_on_disk(p)) for p in matching(tree.top, touched, check.root, check.globs)
        )
        return f"{anchor} {digest([(p, id) for p, id in ids if id != tree.id_at(anchor, p)])}"


class WorkTreeState(State):
    def __init__(self, facts: Facts, root: Path) -> None:
        self.facts = facts
        self.root = root
        self._checkouts: dict[str, Checkout | None] = {}

    def seen_from(self, root: Path) -> State:
        return self if root == self.root else WorkTreeState(self.facts, root)

    def branch(self, directory: str) -> str | None:
        from elf.git.head import checked_out_branch

        with self.facts.asking():
            checkout = self._checkout_at(directory)
            return checked_out_branch(checkout) if checkout else None
        return None

    def changed(self, directory: str) -> Collection[str] | None:
        with self.facts.asking():
            return self._changed if self.is_here(directory) else None
        return None

    def last_run(self, check: Check) -> Run | None:
        facts = self.facts
        with facts.asking():
            runs = facts.runs(facts.check_id(check)) if facts.checkout else None
            if runs and (run := runs.get(facts.content(check))):
                return Run(cast(Any, run[0]), run[1])
        return None

    def is_ignored(self, path: str) -> bool:
        checkout = self.facts.checkout
        name = project_path(checkout.root, path, self.root.as_posix()) if checkout else "/"
        if not is_absolute(name):
            with suppress(Exception):  # then the file is judged, which is the safe side
                return self.facts.tree.is_ignored(name)
        return False

    def is_here(self, directory: str) -> bool:
        """Return whether a folder lies in the project's own work tree, and not in a submodule."""
        ours = self.facts.checkout
        return ours is not None and self._checkout_at(directory) == ours

    @cached_property
    def _changed(self) -> list[str]:
        return list(map(from_root(self.facts.tree.top, self.root), self.facts.changed))

    def _checkout_at(self, directory: str) -> Checkout | None:
        if directory not in self._checkouts:
            self._checkouts[directory] = Checkout.around((self.root / directory).resolve())
        return self._checkouts[directory]


def from_root(top: Path, root: Path) -> Callable[[str], str]:
    """Return the function that turns a path from the top into one as conditions see it."""
    prefix, outside = f"{root.relative_to(top).as_posix()}/", top.as_posix()
    if root == top:
        return str
    return lambda path: path[len(prefix) :] if path.startswith(prefix) else f"{outside}/{path}"


def matching(top: Path, paths: Iterable[str], root: Path, patterns: Collection[str]) -> list[str]:
    """Return those of the paths from the top that match globs which start at `root`."""
    seen = from_root(top, root)
    return [path for path in paths if globs.any_matches(patterns, seen(path))]
