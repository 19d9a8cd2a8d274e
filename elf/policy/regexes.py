"""Run users' regular expressions in RE2, so that none takes more than linear time."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any

_SET_MEMORY = 64 << 20


def encode(text: str) -> bytes:
    """Encode `text` as UTF-8 for RE2, replacing lone surrogates, on which it would raise."""
    return text.encode("utf-8", "replace")


def error_in(pattern: str) -> str | None:
    import re2

    try:
        _compiled(pattern, ignore_case=False)
    except re2.error as error:
        cause = error.args[0]
        return cause.decode("utf-8", "replace") if isinstance(cause, bytes) else str(cause)
    return None


def found(pattern: str, data: bytes, *, ignore_case: bool = False) -> bool:
    return _compiled(pattern, ignore_case=ignore_case).search(data) is not None


def spans(pattern: str, data: bytes) -> Iterator[tuple[int, int]]:
    return (match.span() for match in _compiled(pattern, ignore_case=False).finditer(data))


def by_line(pattern: str) -> str:
    """Make `^` and `$` match at each line."""
    return f"(?m){pattern}"


class RegexSet:
    """Searches for many patterns in one pass. They are compiled on first use."""

    def __init__(self, patterns: Iterable[str], *, ignore_case: bool) -> None:
        self._patterns = list(dict.fromkeys(patterns))
        self._ignore_case = ignore_case

    def found_in(self, text: str | bytes) -> set[str]:
        patterns, data = self._patterns, encode(text) if isinstance(text, str) else text
        if not patterns:
            return set()
        if self._set is not None and (hits := self._set.Match(data)):
            return {patterns[hit] for hit in hits if hit < len(patterns)}
        return {each for each in patterns if found(each, data, ignore_case=self._ignore_case)}

    @cached_property
    def _set(self) -> Any:
        import re2

        options = _options(ignore_case=self._ignore_case)
        options.max_mem = _SET_MEMORY
        compiled = re2.Set.SearchSet(options)
        try:
            # A set that runs out of memory reports no match. Every text has an end, so its absence
            # tells the two apart. The empty pattern would match at each byte, and triple the time.
            for pattern in (*self._patterns, r"\z"):
                compiled.Add(encode(pattern))
            compiled.Compile()
        except re2.error:
            return None
        return compiled


def _options(*, ignore_case: bool) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True  # groups would need a second, slower pass over each match
    options.case_sensitive = not ignore_case
    return options


@lru_cache(maxsize=4096)
def _compiled(pattern: str, *, ignore_case: bool) -> Any:
    import re2

    return re2.compile(encode(pattern), _options(ignore_case=ignore_case))
