"""Limit the work that one command line can cause."""

from elf.model.errors import ElfError

MAX_CHARS = 1_000_000
MAX_DEPTH = 64
_STEPS = 150_000  # a word costs about one, so this is a script of several thousand lines
_CHARS_PER_STEP = 200


class TooComplexError(ElfError):
    """The command line cannot be checked in bounded time. The message says why."""


def check_size(chars: int) -> None:
    """Raise if text would be too long. Call it before building text that can grow very large."""
    if chars > MAX_CHARS:
        raise TooComplexError(f"It is, or expands to, more than {MAX_CHARS:,} characters.")


class Budget:
    """Counts the work spent on one line. As a context manager, it is one level of nesting."""

    def __init__(self) -> None:
        self._steps = _STEPS
        self._depth = 0
        self.saw_errors = False  # of syntax, so that what was read is a best guess
        self.has_guessed = False  # at a value that the shell may work out differently

    @property
    def is_low(self) -> bool:
        return self._steps < _STEPS // 2

    def spend(self, steps: int = 1, *, chars: int = 0) -> None:
        self._steps -= steps + chars // _CHARS_PER_STEP
        if self._steps < 0:
            raise TooComplexError("It has too many words and commands.")

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooComplexError(f"It is nested more than {MAX_DEPTH} levels deep.")

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
