"""Redact learnings and write them to the journal. Nothing learned gets there another way."""

import hashlib
import time
from collections.abc import Iterable
from typing import Any, get_args

from elf.learning.capture.corrections import wording
from elf.learning.capture.excerpts import without_own_blocks
from elf.learning.duplicates import fact_key
from elf.learning.fixes.steps import command_key, program_of
from elf.learning.fixes.symptoms import error_key, headline, is_distinctive
from elf.model.entries import PRIVATE, MemoryType
from elf.model.errors import UsageError
from elf.model.learnings import KINDS, Learning, LearningKind
from elf.model.text import encodable
from elf.privacy.redaction import MARKER, redacted_excerpt
from elf.store.learnings import Learnings

LONGEST_TEXT = 4000
_LONGEST_LABEL = 200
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
        signature = error_key(line, program_of(command))
        status = f" (exit {exit_code})" if exit_code else ""
        place = "" if cwd in ("", ".") else f" in {cwd}"
        return self._build(
            "failure",
            f"{called}\n{signature}",
            f"`{command}` failed{status}{place}" + (f": {line}" if line else " with no output."),
            tool=tool,
            command=command,
            cwd=cwd,
            exit_code=exit_code,
            error=error,
            command_key=_digest(called),
            error_key=_digest(signature) if is_distinctive(signature) else "",
        )

    def fix(self, failure: Learning, command: str) -> Learning:
        command = _clean(command)
        shared = ("tool", "command", "cwd", "exit_code", "error", "command_key", "error_key")
        return self._record(
            "success",
            f"{failure.id}\n{command_key(command)}",
            f"{failure.text}\nWhat worked: `{command}`",
            failure=failure.id,
            fix=command,
            **{name: getattr(failure, name) for name in shared},
        )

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


def _clean(text: str) -> str:
    return redacted_excerpt(encodable(without_own_blocks(text)), LONGEST_TEXT).strip()


def _has_content(text: str) -> bool:
    return bool(text.replace(MARKER, "").strip())


def _labels(labels: Iterable[str]) -> tuple[str, ...]:
    cleaned = (_clean(label)[:_LONGEST_LABEL] for label in labels)
    return tuple(dict.fromkeys(filter(_has_content, cleaned)))


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=10).hexdigest()
