"""Apply a rulebook's heuristics, guards and rewrites to a prompt or a tool call."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from elf.model.decisions import Decision, Finding
from elf.model.entries import BUILTIN, Entry, Guard, Heuristic
from elf.model.events import ToolCall
from elf.model.rulebook import Rulebook
from elf.policy.conditions.paths import WRITING_TOOLS
from elf.policy.parsed_call import ParsedCall
from elf.policy.rewriting import Rewriter, is_denied
from elf.policy.triggers import Triggers
from elf.shell.limits import TooComplexError

_SUBJECT_CHARS = 200

# In no file, so that nothing can switch it off: it stands in for every guard that went unasked.
UNCHECKED = Entry(
    name="guards/unchecked-command",
    origin=BUILTIN,
    body=Guard(
        text="This command line is too large or too intricate to be checked, so it is not run.",
        when=(),
        instead="Split it into smaller commands, and write long text with the file tools.",
    ),
)


class Policy:
    """Judges prompts and calls. It derives all lazily, so it is cheap to build and thread-safe."""

    def __init__(self, rulebook: Rulebook, root: Path) -> None:
        self._rulebook = rulebook
        self._root = root

    def advice_for_prompt(self, text: str) -> list[Entry[Heuristic]]:
        return self._heuristics.on_prompt(text, self._root)

    def advice_for_tool(self, call: ToolCall) -> list[Entry[Heuristic]]:
        try:
            matches = self._heuristics.on_call(ParsedCall(call, self._root))
        except TooComplexError:
            matches = self._heuristics.on_call(ParsedCall(replace(call, command=""), self._root))
        return [entry for entry, _, _ in matches]

    def decide(
        self, call: ToolCall, *, muted: Collection[str] = frozenset(), denied: Sequence[str] = ()
    ) -> Decision:
        """Apply the guards and rewrites. `denied` has the host's patterns for refused commands."""
        try:
            return self._decide(ParsedCall(call, self._root), muted, denied)
        except TooComplexError as error:
            finding = Finding(UNCHECKED, call.command[:_SUBJECT_CHARS], str(error))
            return Decision((finding,) if self._rulebook.guards else ())

    def _decide(self, call: ParsedCall, muted: Collection[str], denied: Sequence[str]) -> Decision:
        findings = self._findings(call, muted)
        decision = _decision(findings)
        if decision.blocks or not self._rulebook.rewrites:
            return decision
        rewritten = self._rewriter.rewrite(call, muted)
        if rewritten is None or is_denied(call, denied):
            return decision
        changed = ParsedCall(replace(call.raw, command=rewritten.command), self._root)
        both = _decision(findings + self._findings(changed, muted))
        if rewritten.mode == "apply":
            return both if both.blocks else replace(both, rewritten=rewritten)
        if not both.blocks:
            return replace(decision, rewritten=rewritten)
        # What a guard would stop is never recommended.
        return both if rewritten.mode == "block" else decision

    def _findings(self, call: ParsedCall, muted: Collection[str]) -> list[Finding]:
        findings = (Finding(*match) for match in self._guards.on_call(call))
        return [finding for finding in findings if finding.entry.id not in muted]

    @cached_property
    def _guards(self) -> Triggers[Guard]:
        return Triggers(self._rulebook.guards, WRITING_TOOLS)

    @cached_property
    def _heuristics(self) -> Triggers[Heuristic]:
        settings = self._rulebook.settings
        return Triggers(self._rulebook.heuristics, settings.path_tools if settings.paths else ())

    @cached_property
    def _rewriter(self) -> Rewriter:
        return Rewriter(self._rulebook.rewrites, self._rulebook.settings.rewrite_mode)


def _decision(findings: list[Finding]) -> Decision:
    """Keep the strictest finding of each id: the work tree's version and HEAD's may differ."""
    by_id: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: -finding.action.strictness):
        by_id.setdefault(finding.entry.id, finding)
    return Decision(tuple(by_id.values()))
