"""Split text into search terms, in the same way for documents and for queries.

FTS4's own tokenizers take a Chinese sentence for one word and cut the middle out of long
identifiers, so the index is given finished terms. Only its Porter stemmer is borrowed.
"""

import re
import sqlite3
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from elf.store.stop_words import STOP_CHARACTERS, STOP_WORDS

LONGEST_WORD = 80
_DOT = "·"  # FTS4 splits at a full stop, but at nothing outside ASCII
# Scripts that put no spaces between words, or glue particles to them: Thai and Lao, Myanmar, Khmer,
# kana, Han, Hangul.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
)
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # which \w leaves out
_stemming = threading.Lock()


class Term(NamedTuple):
    key: str  # what the index holds
    word: str  # as written, in lower case
    # A name is a whole identifier, such as `foo.ts`; its parts follow it. A pair is two
    # neighbouring characters of a script without spaces.
    kind: Literal["word", "name", "part", "pair"]


def terms(text: str) -> list[Term]:
    """Return a text's terms in order, with repeats, and without stop words."""
    chunks = unicodedata.normalize("NFKC", text).split()
    split = (_cached(chunk) if len(chunk) < LONGEST_WORD else _split(chunk) for chunk in chunks)
    return [term for each in split for term in each]


@lru_cache(maxsize=30_000)
def _cached(chunk: str) -> tuple[Term, ...]:
    return tuple(_split(chunk))


def _split(chunk: str) -> Iterator[Term]:
    for unspaced, word in _runs().findall(chunk):
        yield from _pairs(unspaced) if unspaced else _words(word[:LONGEST_WORD])


@cache
def _runs() -> re.Pattern[str]:
    letter = rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}])"
    return re.compile(rf"([{_UNSPACED}]+)|({letter}+(?:(?:[-.'’]|_+){letter}+)*)")


def _pairs(run: str) -> Iterator[Term]:
    for start in range(max(len(run) - 1, 1)):
        pair = run[start : start + 2]
        if pair not in STOP_WORDS and not STOP_CHARACTERS.issuperset(pair):
            yield Term(pair, pair, "pair")


def _words(written: str) -> Iterator[Term]:
    written = re.sub(r"(?i)\w+n['’]t$|['’](?:s|d|m|ll|re|ve)$", "", written)
    parts = re.split(r"[-._'’]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})", written)
    if len(parts) > 1:
        # `wrap_address`, `wrap-address` and `wrapAddress` are one name.
        joined = re.sub(r"[-_'’]", "", _fold(written)).replace(".", _DOT)
        yield Term(_stem(joined), written.lower(), "name")
    for word in map(_fold, parts):
        if word and word not in STOP_WORDS:
            yield Term(_stem(word), word, "part" if len(parts) > 1 else "word")


def _fold(word: str) -> str:
    """Remove case and accents."""
    if word.isascii():
        return word.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", bare)


def _stem(word: str) -> str:
    if not (word.isascii() and word.isalpha() and 3 < len(word) <= 20):
        return word  # the stemmer would cut it short
    with _stemming:
        found = _stemmer().execute("SELECT token FROM porter WHERE input = ?", (word,)).fetchall()
    return str(found[0][0])


@cache
def _stemmer() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    connection.execute("CREATE VIRTUAL TABLE porter USING fts3tokenize(porter)")
    return connection
