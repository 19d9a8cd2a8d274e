"""Apply rewrites to a command line, changing only the words that are mapped."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from elf.model.decisions import Rewritten
from elf.model.entries import PROJECT, Entry, Rewrite, RewriteMode
from elf.policy.edits import SpanEdit, apply_edits
from elf.policy.parsed_call import ParsedCall
from elf.policy.patterns import has_any_flag
from elf.policy.regexes import encode, found
from elf.policy.thesaurus import message_edits
from elf.shell.commands import Argument, Command

_STRICTEST_FIRST: tuple[RewriteMode, ...] = ("block", "apply", "suggest")


class _Mapping(NamedTuple):
    words: list[str]
    entry: Entry[Rewrite]


class Rewriter:
    def __init__(self, entries: Sequence[Entry[Rewrite]], default_mode: RewriteMode) -> None:
        self._default_mode = default_mode
        self._wordings = [entry for entry in entries if entry.body.target == "commit-message"]
        mappings = [
            _Mapping(words.split(), entry)
            for entry in entries
            if entry.body.target == "command"
            for words in entry.body.from_
        ]
        self._by_program: dict[str, list[_Mapping]] = defaultdict(list)
        for mapping in sorted(mappings, key=_precedence):
            self._by_program[mapping.words[0]].append(mapping)

    def rewrite(self, call: ParsedCall, muted: Collection[str]) -> Rewritten | None:
        """Rewrite the line in its strictest mode. In `apply` mode, only such edits are made."""
        line = call.raw.command
        edits = _agreed((c, self._edits(c, call, muted)) for c in call.commands)
        modes = {self._mode(edit.entry) for edit in edits}
        if not modes:
            return None
        mode = min(modes, key=_STRICTEST_FIRST.index)
        if mode == "apply":
            edits = [edit for edit in edits if self._mode(edit.entry) == "apply"]
        entries = tuple({edit.entry.id: edit.entry for edit in edits}.values())
        return Rewritten(mode, line, apply_edits(line, edits), entries)

    def _mode(self, entry: Entry[Rewrite]) -> RewriteMode:
        body = entry.body
        return body.mode or ("apply" if body.target == "commit-message" else self._default_mode)

    def _edits(self, command: Command, call: ParsedCall, muted: Collection[str]) -> list[SpanEdit]:
        def applies(entry: Entry[Rewrite]) -> bool:
            folders, there = entry.body.directory, call.seen_from(entry.base)
            return entry.id not in muted and (
                not folders or there.is_under(there.directory(command), folders)
            )

        # In a container or under a package runner, the other program may well be missing.
        if not command.on_path or not command.argv or command.is_doubtful:
            return []
        edits: list[SpanEdit] = []
        if command.program == "git" and (wordings := list(filter(applies, self._wordings))):
            edits += message_edits(command, wordings)
        for words, entry in self._by_program.get(command.argv[0], ()):
            starts = _starts(command, words)
            if starts and _accepts(entry.body, command, len(words)) and applies(entry):
                edits += _word_edits(call.raw.command, command, starts, words, entry)
                break
        return edits


def _agreed(proposals: Iterable[tuple[Command, list[SpanEdit]]]) -> list[SpanEdit]:
    """Keep the edits on which all runs of a command agree, as in a loop or a function."""
    by_start: dict[int | None, list[SpanEdit]] = {}
    for command, edits in proposals:
        if command.argv and isinstance(program := command.argv[0], Argument):
            start = program.word.start
            by_start[start] = edits if by_start.get(start, edits) == edits else []
    return [edit for edits in by_start.values() for edit in edits]


def is_denied(call: ParsedCall, patterns: Sequence[str]) -> bool:
    """Return whether the host would refuse this line, so that no rewrite slips it past."""
    texts = {call.raw.command.strip()}
    for command in call.commands:
        texts.update((command.source, " ".join(command.argv)))
    return any(found(_as_regex(each), encode(text)) for each in patterns for text in texts)


def _as_regex(wildcard: str) -> str:
    """Translate a host's wildcard pattern into a regex. `git *` also matches a bare `git`."""
    stem = wildcard.removesuffix(" *")
    body = re.sub(r"[ -/:-@\[-`{-~]", lambda c: {"*": ".*", "?": "."}.get(c[0], f"\\{c[0]}"), stem)
    return f"(?s)^{body}{'' if stem == wildcard else '( .*)?'}$"


def _precedence(mapping: _Mapping) -> tuple[int, bool, bool, bool]:
    """Return a sort key: the longest `from`, then the project's, then the narrower scope."""
    words, entry = mapping
    body = entry.body
    return -len(words), entry.origin != PROJECT, not body.directory, body.operands == "any"


def _starts(command: Command, words: Sequence[str]) -> list[int]:
    """Return the offsets of `words` in the line, if the command starts with them unquoted."""
    starts = [
        argument.word.start
        for argument, word in zip(command.argv, words, strict=False)
        if isinstance(argument, Argument) and argument.word.source == word
        if argument.word.start is not None
    ]
    return starts if len(starts) == len(words) else []


def _accepts(rewrite: Rewrite, command: Command, length: int) -> bool:
    if has_any_flag(command.flags(), rewrite.unless_flags):
        return False
    has_operands = bool(command.operands(length - 1))
    return rewrite.operands == "any" or has_operands == (rewrite.operands == "required")


def _word_edits(
    line: str, command: Command, starts: list[int], words: list[str], entry: Entry[Rewrite]
) -> Iterator[SpanEdit]:
    """Yield one edit for each word, paired from the right, so that the text between stays."""
    to = entry.body.to.split()
    # Quotes would end the string of a `bash -c '...'` around the command.
    needs_quotes = not set("'\"\\$").isdisjoint(entry.body.to)
    if (needs_quotes and command.is_nested) or _is_done(line, command, starts[0], words, to):
        return
    for start, word, text in zip(starts, words, _spread(to, len(words)), strict=True):
        if text != word:
            yield SpanEdit(start if text else start - 1, start + len(word), text, entry)


def _spread(words: list[str], places: int) -> list[str]:
    """Spread `words` over `places`. The first takes any spare ones, and the last may get none."""
    spare = len(words) - places
    if spare < 0:
        return words + [""] * -spare
    return [" ".join(words[: spare + 1]), *words[spare + 1 :]]


def _is_done(line: str, command: Command, start: int, words: list[str], to: list[str]) -> bool:
    """Return whether `to`, which may contain `from`, is there already: `make` to `nice make`."""
    before = " ".join(line[max(0, start - 1000) : start].split())
    written = [arg.word.source if isinstance(arg, Argument) else arg for arg in command.argv]
    return any(
        to[at : at + len(words)] == words
        and before.endswith(" ".join(to[:at]))
        and written[: len(to) - at] == to[at:]
        for at in range(len(to))
    )
