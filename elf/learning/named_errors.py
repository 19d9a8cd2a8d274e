"""Find the memories that name an error code or message in a tool's output, by exact lookup."""

import builtins
import re
from collections.abc import Sequence

from elf.learning.capture.excerpts import without_own_blocks
from elf.learning.fixes.symptoms import error_lines, normalised
from elf.store.corpus import Corpus
from elf.store.terms import terms

_ENDS = 4000  # characters at each end of the output
_MOST_LINES = 8
_MOST_TERMS = 40
_ROWS_FOR_A_TERM = 20  # a term in more memories than this points to none of them
_CODES = (
    r"\b[A-Z]{1,8}-?\d{3,6}[A-Z]?\b",  # TS2307, ORA-00942
    r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b|\bE(?!RROR|XCEPT|XPECT)[A-Z]{4,}\b",  # ERR_NO_SEAT, EMFILE
    r"\b(?:[A-Z][a-z0-9]+){2,}(?:Error|Exception)\b",
    r"(?i:error|errno|code|status|sqlstate)\W{1,4}(\d{4,}\w*|\d\d[A-Z]\d\d|[a-z]+(?:_[a-z]+)+)\b",
    r"(?<![\w.:/-])\d{5,8}(?![\w/-]|\.\d)",
)
# Every second failure has one of these.
_TOO_COMMON = {"ENOENT", "ELIFECYCLE", "MODULE_NOT_FOUND", "ERR_ASSERTION", *dir(builtins)}
_STOCK_MESSAGES = r"no such file or directory|command not found|no module named|cannot find module"
_QUOTED = r"`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”|(?<!\w)'([^'\n]+)'(?!\w)"


def memories_naming(corpus: Corpus, output: str) -> list[str]:
    """Return the ids of the documents that name the output's error, those with its code first."""
    if not (partition := corpus.partition("")).size:
        return []
    ends = output if len(output) <= 2 * _ENDS else f"{output[:_ENDS]}\n{output[-_ENDS:]}"
    lines = error_lines(without_own_blocks(ends))[:_MOST_LINES]
    codes = _codes(lines)
    keys = list(dict.fromkeys(term.key for term in terms(" ".join((*codes, *lines)))))
    postings = [
        corpus.rows_with(partition, key, _ROWS_FOR_A_TERM + 1) for key in keys[:_MOST_TERMS]
    ]
    rows = {row for found in postings if len(found) <= _ROWS_FOR_A_TERM for row in found}
    documents = sorted(corpus.documents(sorted(rows)).values())
    said = [normalised(line) for line in lines]
    by_code = [each.id for each in documents if any(_has_word(each.text, c) for c in codes)]
    by_message = [each.id for each in documents if _has_message(each.text, lines, said)]
    return list(dict.fromkeys(by_code + by_message))


def _codes(lines: Sequence[str]) -> list[str]:
    found = (code for line in lines for pattern in _CODES for code in re.findall(pattern, line))
    return [code for code in dict.fromkeys(found) if code not in _TOO_COMMON]


def _has_word(text: str, word: str) -> bool:
    return word in text and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) is not None


def _has_message(text: str, lines: Sequence[str], said: Sequence[str]) -> bool:
    """Return whether the text quotes part of an error line, or repeats a whole clause of one."""
    for quote in map("".join, re.findall(_QUOTED, text)):
        if _is_message(quote) and any(f" {normalised(quote)} " in f" {line} " for line in said):
            return True
    clauses = (clause for line in lines for clause in re.split(r": |\. ", line))
    words = _plain(text)
    return any(_plain(clause) in words and _is_message(clause) for clause in clauses)


def _plain(text: str) -> str:
    return " {} ".format(" ".join(re.findall(r"[\w@+-]+", text.lower())))


def _is_message(text: str) -> bool:
    """Return whether the words are enough to mean one error."""
    is_stock = re.fullmatch(_STOCK_MESSAGES, _plain(text).strip())
    return len(text.split()) >= 3 and len(terms(text)) >= 2 and not is_stock
