"""Redact learnings and write them to the journal. Nothing learned gets there another way."""

import hashlib
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, get_args

from elf.learning.capture.corrections import term_of, wording
from elf.learning.capture.excerpts import without_own_blocks
from elf.learning.duplicates import fact_key
from elf.learning.fixes.blame import failed_steps
from elf.learning.fixes.steps import command_key
from elf.learning.fixes.symptoms import headline, normalised, refuses_a_word, signature
from elf.learning.fixes.ways import Way, way_of
from elf.model.entries import PRIVATE, MemoryType
from elf.model.errors import UsageError
from elf.model.learnings import KINDS, Learning, LearningKind
from elf.model.text import encodable
from elf.privacy.redaction import MARKER, redacted_excerpt
from elf.store.learnings import Learnings

LONGEST_TEXT = 4000
_LONGEST_LABEL = 200
_REKEYED_AT_ONCE = 100
_FOLDERS = dict(zip(KINDS, ("failures", "successes", "corrections", "memories"), strict=True))


class Lessons:
    """Records learnings. A known one has its count raised. Methods return the stored row."""

    def __init__(self, learnings: Learnings, source: str, at: float | None = None) -> None:
        self._learnings = learnings
        self._source = source
        self._at = time.time() if at is None else at

    def failure(self, command: str, error: str, exit_code: int | None = None) -> Learning:
        return self._learnings.record(self.unrecorded_failure(command, error, exit_code))

    def unrecorded_failure(
        self,
        command: str,
        error: str,
        exit_code: int | None = None,
        *,
        tool: str = "bash",
        cwd: str = ".",
    ) -> Learning:
        """Build a failure without storing it, so that its fixes can be looked up first."""
        command, error = _clean(command), _clean(error)
        line, called = headline(error), command_key(command)
        identity, culprits = _identity(tool, command, error), failed_steps(command, error)
        shown = culprits[0].written if tool == "bash" and len(culprits) == 1 else command
        status = f" (exit {exit_code})" if exit_code else ""
        place = "" if cwd in ("", ".") else f" in {cwd}"
        return self._build(
            "failure",
            f"{called}\n{identity['error_key']}",
            f"`{_short(shown)}` failed{status}{place}"
            + (f": {line}" if line else " with no output."),
            tool=tool,
            command=command,
            cwd=cwd,
            exit_code=exit_code,
            error=error,
            command_key=_digest(called),
            **identity,
        )

    def fix(self, failure: Learning, command: str) -> Learning:
        command = _clean(command)
        shared = ("tool", "command", "cwd", "exit_code", "error", "command_key")
        return self._record(
            "success",
            f"{failure.id}\n{command_key(command)}",
            f"{failure.text}\nWhat worked: `{command}`",
            failure=failure.id,
            fix=command,
            **{name: getattr(failure, name) for name in shared},
            **_identity(failure.tool, failure.command, failure.error),
            **_generalised(failure, command),
        )

    def rekey(self, limit: int = _REKEYED_AT_ONCE) -> None:
        """Work out the keys of some failures and fixes that an older ELF stored."""
        if old := self._learnings.unkeyed(limit):
            with self._learnings.journal.transaction():
                for each in old:
                    fields = _identity(each.tool, each.command, each.error)
                    fields |= _generalised(each, each.fix) if each.fix else {}
                    self._learnings.rekey(replace(each, **fields))

    def note(self, kind: LearningKind, text: str) -> Learning | None:
        """Record a failure or a success that is known only as prose."""
        text = _clean(text)
        return self._record(kind, fact_key(text), text) if _has_content(text) else None

    def correction(
        self, original: str, corrected: str, type_: str = "other", context: str = ""
    ) -> Learning:
        original, corrected, context = _clean(original), _clean(corrected), _clean(context)
        if not (_has_content(original) and _has_content(corrected)) or original == corrected:
            raise UsageError("A correction needs an original and a different, corrected form.")
        self._drop_reversed(original)
        return self._record(
            "correction",
            f"{original}\n{corrected}".casefold(),
            f"{wording(original, corrected)} {context}".strip(),
            original=original,
            corrected=corrected,
            type=_clean(type_),
        )

    def memory(
        self,
        text: str,
        type_: str = "semantic",
        tags: Iterable[str] = (),
        paths: Iterable[str] = (),
        cues: Iterable[str] = (),
    ) -> Learning | None:
        """Record a private memory. Return None if redaction leaves nothing of it."""
        if type_ not in get_args(MemoryType):
            raise UsageError(f"A memory's type is one of {', '.join(get_args(MemoryType))}.")
        if not _has_content(text := _clean(text)):
            return None
        labels = {"tags": _labels(tags), "paths": _labels(paths), "cues": _labels(cues)}
        return self._record("memory", fact_key(text), text, type=type_, **labels)

    def add_cues(self, id: str, cues: Iterable[str]) -> bool:
        """Add cues to a learning. Return whether there is one with this id."""
        if known := self._learnings.get([id]).get(id):
            self._learnings.add_cues(known, _labels(cues))
        return known is not None

    def _drop_reversed(self, rejected: str) -> None:
        """Delete the earlier corrections that recommend what is now rejected."""
        from elf.learning.cleanup import delete_learnings  # which no tool event needs

        reversed_ = [
            earlier.id
            for earlier in self._learnings.recent(["correction"], None)
            if term_of(earlier.corrected).casefold() == term_of(rejected).casefold()
            and earlier.last_at <= self._at
        ]
        delete_learnings(self._learnings.journal, self._learnings.project, reversed_)

    def _record(self, kind: LearningKind, identity: str, text: str, **fields: Any) -> Learning:
        return self._learnings.record(self._build(kind, identity, text, **fields))

    def _build(self, kind: LearningKind, identity: str, text: str, **fields: Any) -> Learning:
        key = _digest(identity)
        name = _digest(f"{self._learnings.project}\n{key}")[:12]
        return Learning(
            id=f"{PRIVATE}:{_FOLDERS[kind]}/{name}",
            kind=kind,
            key=key,
            text=text,
            source=self._source,
            first_at=self._at,
            last_at=self._at,
            **fields,
        )


def _identity(tool: str, command: str, error: str) -> dict[str, Any]:
    """Return the fields by which an error is known again.

    An error that names its own subject is the same from any command. One that is too plain, or a
    file tool's, is the same only from the same step, and a refused flag only from the same program.
    """
    line, culprits = headline(error), failed_steps(command, error) if tool == "bash" else []
    program = culprits[-1].program if culprits else ""
    words = signature(line, program) if tool == "bash" else ""
    if not words:
        called = [word for step in culprits for word in step.words] or [command]
        return {"error_key": _digest(f"{called}\n{normalised(line, program)}"), "signature": ""}
    is_flag = refuses_a_word(line) and " -" in f" {words}"
    return {"error_key": _digest(f"{words}\n{program if is_flag else ''}"), "signature": words}


def _generalised(failure: Learning, fix: str) -> dict[str, Any]:
    way = Way("instead", failure.command, fix)
    if failure.tool == "bash":
        way = way_of(failure.command, failure.error, fix)
    return {"type": way.how, "original": way.old, "corrected": way.new}


def _short(command: str) -> str:
    return command if len(command) <= _LONGEST_LABEL else f"{command[:_LONGEST_LABEL]}…"


def _clean(text: str) -> str:
    return redacted_excerpt(encodable(without_own_blocks(text)), LONGEST_TEXT).strip()


def _has_content(text: str) -> bool:
    return bool(text.replace(MARKER, "").strip())


def _labels(labels: Iterable[str]) -> tuple[str, ...]:
    cleaned = (_clean(label)[:_LONGEST_LABEL] for label in labels)
    return tuple(dict.fromkeys(filter(_has_content, cleaned)))


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=10).hexdigest()
