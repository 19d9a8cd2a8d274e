"""Tell the agent at once when a glob that it wrote matches no file."""

from elf.model.entries import Body, Entry
from elf.review.check.references import unmatched_globs
from elf.workspace.project import Workspace


def unmatched_note(workspace: Workspace, entry: Entry[Body]) -> str:
    """Return the lines to append to the tool's answer, or "" if every glob matches a file."""
    misses = dict.fromkeys(fault.message for _, fault in unmatched_globs(workspace, [entry]))
    advice = (
        f"Globs start at {workspace.root.as_posix()}. "
        "Unless those files are yet to come, correct the entry."
    )
    return "\n".join(["", *misses, advice]) if misses else ""
