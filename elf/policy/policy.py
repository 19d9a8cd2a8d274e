"""Apply a rulebook's heuristics, guards and rewrites to a prompt or a tool call."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from elf.model.actions import Action
from elf.model.decisions import Decision, Finding
from elf.model.entries import BUILTIN, Entry, Guard, Heuristic
from elf.model.events import ToolCall
from elf.model.rulebook import Rulebook
from elf.policy.changes import FileChange
from elf.policy.conditions.base import Aspect
from elf.policy.conditions.paths import WRITING_TOOLS
from elf.policy.parsed_call import ParsedCall
from elf.policy.rewriting import Rewriter, is_denied
from elf.policy.runs import finished_runs
from elf.policy.state import Check, Run, State
from elf.policy.triggers import Match, Triggers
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
    """Judges prompts, calls and changes. It derives all lazily, and is thread-safe.

    Without a `state`, it judges as outside git.
    """

    def __init__(self, rulebook: Rulebook, root: Path) -> None:
        self._rulebook = rulebook
        self.root = root

    def advice_for_prompt(
        self, text: str, state: State | None = None, *, agent: str = ""
    ) -> list[Entry[Heuristic]]:
        call = self._parsed(ToolCall(tool="", agent=agent), state)
        return [match.entry for match in self._heuristics.on_prompt(text, call)]

    def advice_for_tool(self, call: ToolCall, state: State | None = None) -> list[Entry[Heuristic]]:
        try:
            matches = self._heuristics.on_call(self._parsed(call, state))
        except TooComplexError:
            matches = self._heuristics.on_call(self._parsed(replace(call, command=""), state))
        return [match.entry for match in matches]

    def decide(
        self,
        call: ToolCall,
        state: State | None = None,
        *,
        muted: Collection[str] = frozenset(),
        denied: Sequence[str] = (),
        block_denied: bool = False,
    ) -> Decision:
        """Apply the guards and rewrites.

        `denied` has the host's patterns for commands that it restricts. Such a command is not
        rewritten: it is left to the host, or with `block_denied` blocked with the right spelling.
        """
        parsed = self._parsed(call, state)
        try:
            decision = self._decide(parsed, muted, denied, block_denied)
        except TooComplexError as error:
            finding = Finding(UNCHECKED, call.command[:_SUBJECT_CHARS], str(error))
            return Decision((finding,) if self._rulebook.guards else ())
        return _with_notices(decision, parsed)

    def judge_changes(
        self,
        changes: Sequence[FileChange],
        state: State,
        *,
        commit: ToolCall | None = None,
        agent: str = "",
        muted: Collection[str] = frozenset(),
    ) -> Decision:
        """Judge `adds` and `removes` on changes that exist, with a finding for each guard and file.

        `commit` is the call that is about to commit them, if there is one.
        """
        call = self._parsed(commit or ToolCall(tool="write", agent=agent), state, changes)
        findings = _findings(self._content_guards.on_changes(call), muted)
        return _with_notices(_decision(findings, by_file=True), call)

    def judge_finish(
        self,
        changes: Sequence[FileChange],
        state: State,
        *,
        agent: str = "",
        muted: Collection[str] = frozenset(),
    ) -> Decision:
        """Judge a turn's changes: their content, and the guards that have `changed` alone."""
        call = self._parsed(ToolCall(tool="write", agent=agent), state, changes)
        matches = [*self._content_guards.on_changes(call), *self._guards.on_finish(call)]
        return _with_notices(_decision(_findings(matches, muted), by_file=True), call)

    def runs(self, call: ToolCall) -> dict[Check, Run]:
        """Return how each command that `passed` names has ended, if this finished call ran it."""
        parsed = self._parsed(call, None)
        try:
            return {
                check: run
                for base, command, watched in self._checks
                for check, run in finished_runs(parsed.seen_from(base), command, watched)
            }
        except TooComplexError:
            return {}

    @property
    def judges_changes(self) -> bool:
        """Whether `judge_changes` can find anything, so that they are worth listing."""
        return any(map(self._content_guards.looks_at, Aspect))

    @property
    def judges_finish(self) -> bool:
        """Whether `judge_finish` can find anything."""
        return self._content_guards.looks_at(Aspect.FILE) or self._guards.looks_at(Aspect.FINISH)

    def _parsed(
        self, call: ToolCall, state: State | None, made: Sequence[FileChange] | None = None
    ) -> ParsedCall:
        disposable = self._rulebook.settings.disposable
        return ParsedCall(call, self.root, disposable, state, made)

    def _decide(
        self, call: ParsedCall, muted: Collection[str], denied: Sequence[str], block_denied: bool
    ) -> Decision:
        findings = _findings(self._guards.on_call(call), muted)
        decision = _decision(findings)
        if decision.action is Action.BLOCK or not self._rulebook.rewrites:
            return decision
        rewritten = self._rewriter.rewrite(call, muted)
        if rewritten is None:
            return decision
        if is_denied(call, denied):
            if not block_denied or rewritten.mode == "suggest":
                return decision
            rewritten = replace(rewritten, mode="block")
        changed = self._parsed(replace(call.raw, command=rewritten.command), call.state)
        both = _decision(findings + _findings(self._guards.on_call(changed), muted))
        if both.action is not Action.BLOCK:
            return replace(both if rewritten.mode == "apply" else decision, rewritten=rewritten)
        # What a guard would block is never recommended.
        return decision if rewritten.mode == "suggest" else both

    @cached_property
    def _guards(self) -> Triggers[Guard]:
        return Triggers(self._rulebook.guards, WRITING_TOOLS)

    @cached_property
    def _content_guards(self) -> Triggers[Guard]:
        """The guards, cut down to each `when` that has `adds` or `removes`."""
        guards = [
            replace(entry, body=replace(entry.body, when=whens))
            for entry in self._rulebook.guards
            if (whens := tuple(when for when in entry.body.when if when.adds or when.removes))
        ]
        return Triggers(guards, WRITING_TOOLS)

    @cached_property
    def _checks(self) -> set[tuple[str, str, tuple[str, ...]]]:
        """Each command that `passed` names, between its entry's base and `changed` globs."""
        entries: list[Entry[Guard | Heuristic]] = [
            *self._rulebook.guards,
            *self._rulebook.heuristics,
        ]
        return {
            (entry.base, command, when.changed)
            for entry in entries
            for unless in entry.body.unless
            for command in unless.passed
            for when in entry.body.when
            if when.changed
        }

    @cached_property
    def _heuristics(self) -> Triggers[Heuristic]:
        settings = self._rulebook.settings
        return Triggers(self._rulebook.heuristics, settings.path_tools if settings.paths else ())

    @cached_property
    def _rewriter(self) -> Rewriter:
        return Rewriter(self._rulebook.rewrites, self._rulebook.settings.rewrite_mode)


def _findings(matches: Iterable[Match[Guard]], muted: Collection[str]) -> list[Finding]:
    return [
        Finding(entry, subject, why.detail, why.lines, "".join(why.files[:1]))
        for entry, subject, why in matches
        if entry.id not in muted
    ]


def _decision(findings: list[Finding], *, by_file: bool = False) -> Decision:
    """Keep the strictest finding of each id: the work tree's version and HEAD's may differ."""
    kept: dict[tuple[str, str], Finding] = {}
    for finding in sorted(findings, key=lambda finding: -finding.action.strictness):
        kept.setdefault((finding.entry.id, finding.path if by_file else ""), finding)
    return Decision(tuple(kept.values()))


def _with_notices(decision: Decision, call: ParsedCall) -> Decision:
    return (
        replace(decision, notices=tuple(dict.fromkeys(call.notices))) if call.notices else decision
    )
