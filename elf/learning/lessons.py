"""The way into the journal for anything learned. Whatever is given is redacted first."""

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
from elf.model.learnings import Learning, LearningKind
from elf.model.text import encodable
from elf.privacy.redaction import MARKER, redacted_excerpt
from elf.store.learnings import Learnings

LONGEST_TEXT = 4000
_LONGEST_LABEL = 200
_FOLDERS = {
    "failure": "failures",
    "success": "successes",
    "correction": "corrections",
    "memory": "memories",
}


class Lessons:
    """Each method counts what is already known instead of adding a twin, and returns the result."""

    def __init__(self, learnings: Learnings, source: str, at: float | None = None) -> None:
        self._learnings = learnings
        self._source = source
        self._at = time.time() if at is None else at

    def failure(
        self,
        command: str,
        error: str,
        exit_code: int | None = None,
        *,
        tool: str = "bash",
        cwd: str = ".",
    ) -> Learning:
        command, error = _clean(command), _clean(error)
        line, called = headline(error), command_key(command)
        signature = error_key(line, program_of(command))
        status = f" (exit {exit_code})" if exit_code else ""
        return self._record(
            "failure",
            f"{called}\n{signature}",
            f"`{command}` failed{status}{_in(cwd)}" + (f": {line}" if line else " with no output."),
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
        """A failure or a success that is known only in words."""
        text = _clean(text)
        return self._record(kind, fact_key(text), text) if _says_something(text) else None

    def correction(
        self, original: str, corrected: str, type_: str = "other", context: str = ""
    ) -> Learning:
        original, corrected, context = _clean(original), _clean(corrected), _clean(context)
        if not (_says_something(original) and _says_something(corrected)) or original == corrected:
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
        """None when nothing is left of the text but what must not be stored."""
        if type_ not in get_args(MemoryType):
            raise UsageError(f"A memory's type is one of {', '.join(get_args(MemoryType))}.")
        if not _says_something(text := _clean(text)):
            return None
        labels = {"tags": _labels(tags), "paths": _labels(paths), "cues": _labels(cues)}
        return self._record("memory", fact_key(text), text, type=type_, **labels)

    def _record(self, kind: LearningKind, identity: str, text: str, **fields: Any) -> Learning:
        key = _digest(identity)
        name = _digest(f"{self._learnings.project}\n{key}")[:12]
        learning = Learning(
            id=f"{PRIVATE}:{_FOLDERS[kind]}/{name}",
            kind=kind,
            key=key,
            text=text,
            source=self._source,
            first_at=self._at,
            last_at=self._at,
            **fields,
        )
        return self._learnings.record(learning)


def _clean(text: str) -> str:
    return redacted_excerpt(encodable(without_own_blocks(text)), LONGEST_TEXT).strip()


def _says_something(text: str) -> bool:
    return bool(text.replace(MARKER, "").strip())


def _labels(labels: Iterable[str]) -> tuple[str, ...]:
    cleaned = (_clean(label)[:_LONGEST_LABEL] for label in labels)
    return tuple(dict.fromkeys(filter(_says_something, cleaned)))


def _in(cwd: str) -> str:
    return "" if cwd in ("", ".") else f" in {cwd}"


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=10).hexdigest()
