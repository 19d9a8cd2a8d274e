"""Collect notices for the person, each once, and write faults to the log."""

import os
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from elf.model.errors import ElfError, Problem
from elf.store.database import Database
from elf.workspace.files import private_file

_SHOWN_PROBLEMS = 3
_LOG_BYTES = 1 << 20


class Notices:
    def __init__(self, log: Path, databases: Sequence[Database] = ()) -> None:
        """The `databases` have notices of their own, which `take` gathers."""
        self._databases = databases
        self._log = log
        self._said: set[str] = set()
        self._problems: dict[str, set[str]] = {}  # by where they were found
        self._waiting: deque[str] = deque()

    def add(self, text: str) -> bool:
        """Queue a notice unless it has been given before. Return whether it is new."""
        is_news = text not in self._said
        if is_news:
            self._said.add(text)
            self._waiting.append(text)
        return is_news

    def add_problems(self, where: str, problems: Sequence[Problem]) -> None:
        """Queue those of `where`'s present problems that it did not have last time."""
        lines, known = list(dict.fromkeys(map(str, problems))), self._problems.get(where, ())
        self._problems[where] = set(lines)
        if news := [line for line in lines if line not in known]:
            shown, more = news[:_SHOWN_PROBLEMS], len(news) - _SHOWN_PROBLEMS
            ending = f"And {more} more. " if more > 0 else ""
            self._waiting.append(
                "\n".join(["ELF: " + "\n".join(shown), f"{ending}Run `elf check`."])
            )

    def add_fault(self, consequence: str, error: Exception) -> None:
        """Queue and log an error inside ELF, with what it means for this turn."""
        import traceback

        from elf.privacy.redaction import redact

        expected = isinstance(error, ElfError | OSError)
        cause = str(error) if expected else f"{type(error).__name__}. See {self._log}."
        text = redact(f"ELF {consequence}: {cause}")
        if self.add(text):
            trace = "" if expected else redact("".join(traceback.format_exception(error)))
            self._append(text, trace)

    @contextmanager
    def containing(self, consequence: str) -> Iterator[None]:
        """Turn any error in the block into a notice, and carry on after it."""
        try:
            yield
        except Exception as error:
            self.add_fault(consequence, error)

    def take(self) -> list[str]:
        """Return the queued notices, and empty the queue."""
        for database in self._databases:
            for notice in database.take_notices():
                self.add(notice)
        taken = []
        with suppress(IndexError):  # both of the server's threads take
            while True:
                taken.append(self._waiting.popleft())
        return taken

    def _append(self, text: str, trace: str) -> None:
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        details = "".join(f"    {line}\n" for line in trace.splitlines())
        with suppress(OSError):  # the disk may be the fault, and the notice still goes out
            if private_file(self._log).stat().st_size > _LOG_BYTES:
                os.replace(self._log, self._log.with_suffix(".log.1"))
            with private_file(self._log).open("a", encoding="utf-8", errors="replace") as log:
                log.write(f"{now} {text}\n{details}")
