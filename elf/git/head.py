"""Read the current branch without pygit2, which a hook would take 100 ms to import."""

import os

from elf.git.status import ask_git
from elf.workspace.checkout import Checkout


def checked_out_branch(checkout: Checkout) -> str | None:
    """Return the branch's name, even before its first commit, or None if HEAD is detached."""
    head = os.fsdecode((checkout.git_dir / "HEAD").read_bytes().strip())
    if head.endswith("/.invalid"):  # a placeholder: the real one is in a reftable
        head = os.fsdecode(ask_git(checkout.root, 3, "branch", "--show-current").strip())
        return head or None
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else None
