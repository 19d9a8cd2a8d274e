"""Look into one blocked call: what it would destroy, whose that is, and whether it can be saved."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from elf.losses.objections import Objection, cannot_tell, listed, objection_to
from elf.losses.ownership import Owners, Ownership
from elf.losses.stakes import Deadline, Stake
from elf.model.decisions import Decision, Finding
from elf.model.events import ToolCall
from elf.model.settings import Settings
from elf.policy.parsed_call import ParsedCall
from elf.workspace.paths import absolute_path
from elf.workspace.project import Workspace

if TYPE_CHECKING:
    from elf.losses.copies import Copy

_SECONDS = 2.0  # to look, and as long again to copy. OpenCode gives a guard five.


class Inquiry:
    def __init__(self, call: ToolCall, workspace: Workspace, settings: Settings) -> None:
        self._call = call
        self._workspace = workspace
        self._disposable = settings.disposable

    def objection(
        self, findings: Sequence[Finding], rest: Decision, ownership: Ownership
    ) -> Objection | None:
        """Return why these findings stand. `rest` is the decision without them."""
        if rest.rewritten and rest.rewritten.mode == "apply":
            self._stakes.extend(self._assess(replace(self._call, command=rest.rewritten.command)))
        assessed = {stake.source for stake in self._stakes}
        root = self._workspace.root
        folder = Path(absolute_path(root, ".", self._call.cwd))
        objection = objection_to(self._stakes, Owners(ownership), root, folder)
        unassessed = (each.subject for each in findings if each.subject not in assessed)
        return objection or next((cannot_tell(each, "of its form") for each in unassessed), None)

    def save_own_work(self) -> tuple[str, Objection | None]:
        """Save a copy, if anything is lost. Return a line on how to undo it, or else why not."""
        losing = [stake for stake in self._stakes if stake.files]
        if not losing:
            return "", None
        from elf.losses.copies import CopyError

        try:
            return self._undo_line(self._save()), None
        except CopyError as error:
            detail = f"This is the session's own work, but ELF could not copy it, because {error}."
            return "", Objection(losing[0].source, detail)

    def save_all(self) -> str:
        """Save what can be saved of a call that runs in any case, and say what came of it."""
        from elf.losses.copies import CopyError

        if not any(s.files or s.unwatched or s.commits or s.recoverable for s in self._stakes):
            return "ELF saved no copy." if any(stake.doubt for stake in self._stakes) else ""
        try:
            return self._undo_line(self._save())
        except CopyError as error:
            return f"ELF saved no copy, because {error}."

    @cached_property
    def _stakes(self) -> list[Stake]:
        return self._assess(self._call)

    def _assess(self, call: ToolCall) -> list[Stake]:
        from elf.losses.assessment import stakes_of  # brings pygit2

        return stakes_of(
            ParsedCall(call, self._workspace.root, self._disposable), Deadline(_SECONDS)
        )

    def _save(self) -> "Copy":
        from elf.losses.copies import Copies

        return Copies(self._workspace).save(self._call.command, self._stakes, Deadline(_SECONDS))

    def _undo_line(self, copy: "Copy") -> str:
        what = listed(copy.files, self._workspace.root) or "what this removes"
        return f"ELF saved a copy of {what}. To bring it back, run `elf undo {copy.id}`."
