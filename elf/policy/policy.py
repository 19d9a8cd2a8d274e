"""The one door to triggers, guards and rewrites."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from elf.model.decisions import Decision, Finding
from elf.model.entries import BUILTIN, Entry, Guard, Heuristic
from elf.model.events import EDITING_TOOLS, ToolCall
from elf.model.rulebook import Rulebook
from elf.policy.parsed_call import ParsedCall
from elf.policy.rewriting import Rewriter, is_denied
from elf.policy.triggers import Triggers
from elf.shell.limits import TooComplexError

WRITING_TOOLS = (*EDITING_TOOLS, "bash")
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
    """Cheap to build, and safe to share between threads: all that it keeps is derived lazily."""

    def __init__(self, rulebook: Rulebook, root: Path) -> None:
        self._rulebook = rulebook
        self._root = root

    def advice_for_prompt(self, text: str) -> list[Entry[Heuristic]]:
        return self._heuristics.on_prompt(text)

    def advice_for_tool(self, call: ToolCall) -> list[Entry[Heuristic]]:
        try:
            firings = self._heuristics.on_call(ParsedCall(call, self._root))
        except TooComplexError:
            firings = self._heuristics.on_call(ParsedCall(replace(call, command=""), self._root))
        return [entry for entry, _ in firings]

    def decide(
        self, call: ToolCall, *, muted: Collection[str] = frozenset(), denied: Sequence[str] = ()
    ) -> Decision:
        """`denied` holds the host's wildcard patterns for commands that it refuses."""
        try:
            return self._decide(ParsedCall(call, self._root), muted, denied)
        except TooComplexError as error:
            finding = Finding(UNCHECKED, call.command[:_SUBJECT_CHARS], str(error))
            return Decision((finding,) if self._rulebook.guards else ())

    def _decide(
        self, situation: ParsedCall, muted: Collection[str], denied: Sequence[str]
    ) -> Decision:
        findings = self._findings(situation, muted)
        decision = _decision(findings)
        if decision.blocks or not self._rulebook.rewrites:
            return decision
        rewritten = self._rewriter.rewrite(situation, muted)
        if rewritten is None or is_denied(situation, denied):
            return decision
        changed = ParsedCall(replace(situation.call, command=rewritten.command), self._root)
        both = _decision(findings + self._findings(changed, muted))
        if rewritten.mode == "apply":
            return both if both.blocks else replace(both, rewritten=rewritten)
        if not both.blocks:
            return replace(decision, rewritten=rewritten)
        # What a guard would stop is never recommended.
        return both if rewritten.mode == "block" else decision

    def _findings(self, situation: ParsedCall, muted: Collection[str]) -> list[Finding]:
        firings = self._guards.on_call(situation)
        return [
            Finding(e, firing.subject, firing.detail) for e, firing in firings if e.id not in muted
        ]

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
