"""Rewrite whole words in the text of a commit message, and nothing else."""

import re
from collections.abc import Iterable, Iterator, Sequence

from elf.model.entries import Entry, Rewrite
from elf.model.regex import lazy_regex
from elf.policy.edits import SpanEdit
from elf.policy.keywords import is_boundary
from elf.shell.commands import Argument, Command
from elf.shell.syntax import Part, Simple, Substitution, Text

_TRAILER = lazy_regex(r"[A-Za-z][\w-]*: |\s+\S")  # or the continuation of one
_NAME_CONTINUES = lazy_regex(r"\w[-./@]\w|.\\\w")  # as in mongo-db, db.py and src/db


def message_edits(command: Command, entries: Sequence[Entry[Rewrite]]) -> Iterator[SpanEdit]:
    if command.program != "git" or command.after(["commit"]) is None:
        return
    texts = list(_message_texts(command))
    message = "".join(text.value for text in texts)
    body_end, position = _trailers_start(message), 0
    for text in texts:
        for start, end, replacement, entry in _replacements(text.value, entries):
            stays_one_word = text.quoted or re.fullmatch(r"[\w.,:+-]+", replacement)
            whole = _is_whole(message, position + start, position + end)
            if text.start is not None and position + end <= body_end and stays_one_word and whole:
                yield SpanEdit(text.start + start, text.start + end, replacement, entry)
        position += len(text.value)


def _message_texts(command: Command) -> Iterator[Text]:
    for name, value, position in command.parsed.options:
        written = command.args[position]
        if name in ("-F", "--file") and value in ("-", "/dev/stdin"):
            if isinstance(command.stdin, Argument):
                yield from _texts(command.stdin.word.parts)
        elif name in ("-m", "--message") and value:
            is_joined = not isinstance(value, Argument)
            argument = written if is_joined else value
            if isinstance(argument, Argument):
                texts = list(_texts(argument.word.parts))
                if is_joined and texts:  # the option itself is no part of the message
                    first, cut = texts[0], len(written) - len(value)
                    start = None if first.start is None else first.start + cut
                    texts[0] = Text(first.value[cut:], first.quoted, start)
                yield from (*texts, Text("\n\n", quoted=True))


def _texts(parts: Iterable[Part]) -> Iterator[Text]:
    for part in parts:
        if isinstance(part, Text):
            yield part
        elif isinstance(part, Substitution) and (document := _printed_document(part)):
            yield from _texts(document)
        else:
            yield Text("_", quoted=True)  # some text, which may continue a word


def _printed_document(substitution: Substitution) -> tuple[Part, ...]:
    """Return the text of `$(cat <<EOF ... EOF)`, or nothing for any other substitution."""
    script = substitution.script
    if isinstance(script, Simple) and [word.source for word in script.words] == ["cat"]:
        for redirect in script.redirects:
            if redirect.operator == "<<":
                return redirect.target.parts
    return ()


def _trailers_start(message: str) -> int:
    """Return the offset of the closing `Key: value` lines. The subject is never one of them."""
    lines = message.splitlines(keepends=True)
    subject = next((index for index, line in enumerate(lines) if line.strip()), 0)
    start = len(lines)
    for index in range(len(lines) - 1, subject, -1):
        if lines[index].strip() and not _TRAILER.match(lines[index]):
            break
        if lines[index][0].isalpha():
            start = index
    return sum(map(len, lines[:start]))


def _replacements(text: str, entries: Sequence[Entry[Rewrite]]) -> Iterator[SpanEdit]:
    # Text that already reads as some `to` is matched as well, so that it is stepped over.
    phrases: dict[str, Entry[Rewrite] | None] = {}
    for entry in entries:
        for phrase in entry.body.from_:
            phrases.setdefault(phrase.lower(), entry)
    for entry in entries:
        phrases.setdefault(entry.body.to.lower(), None)
    choices = "|".join(map(_as_whole_word, sorted(phrases, key=len, reverse=True)))
    for found in re.finditer(choices, text, re.IGNORECASE):
        if mapping := phrases.get(found[0].lower()):
            replacement = _in_case_of(found[0], mapping.body)
            if replacement != found[0]:
                yield SpanEdit(*found.span(), replacement, mapping)


def _as_whole_word(phrase: str) -> str:
    """Return a regex for `phrase`. One that ends inside a word must not hide a shorter one."""
    return re.escape(phrase) + (r"(?![A-Za-z])" if phrase[-1].isascii() else "")


def _in_case_of(found: str, rewrite: Rewrite) -> str:
    to = rewrite.to
    if found in rewrite.from_ or not to.islower():
        return to
    if found.isupper() and len(found) > 1:
        return to.upper()
    return to[0].upper() + to[1:] if found[0].isupper() else to


def _is_whole(message: str, start: int, end: int) -> bool:
    around = (message[max(0, start - 2) : start + 1], message[end - 1 : end + 2])
    is_word = is_boundary(message, start) and is_boundary(message, end)
    return is_word and not any(_NAME_CONTINUES.fullmatch(edge) for edge in around)
