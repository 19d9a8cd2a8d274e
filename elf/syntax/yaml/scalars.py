"""Read scalars, and report those that are valid YAML but not what their author meant."""

import re
from typing import Any

from elf.model.entries import trigger_keys
from elf.model.fields import Syntax
from elf.syntax.yaml.document import CUT_TEXT, Document, fold

QUOTE_IT = "Put the whole value in single quotes."
SINGLE_QUOTES = "Use single quotes, in which a backslash is an ordinary character."

# Keys as `fold` spells them.
PROSE_KEYS = {"text", "why", "instead", "hypothesis", "outcome"}
_FREE_TEXT = {*PROSE_KEYS, "cues", *map(fold, trigger_keys(Syntax.REGEX, Syntax.PHRASE))}
_WORD_LISTS = {"from", "disable", *map(fold, trigger_keys(*set(Syntax) - {Syntax.REGEX}))}
_COMMAND_WORDS = {"from", "to", *map(fold, trigger_keys(Syntax.COMMAND, Syntax.FLAG))}
_FILE_NAMES = {"path", *map(fold, trigger_keys(Syntax.PATH, Syntax.FOLDER))}

ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u3000]")  # pasted from a page or a document
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_ANY_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_ESCAPES = dict(zip("\0\a\b\t\n\v\f\r\x1b", "0abtnvfre", strict=True))
_TRAILING_COMMENT = re.compile(r"([ \t]+)(#.*)")
_WRAPPED_COMMENT = re.compile(r"[ \t]*\n( +)(#[^\s#].*)")
_DANGLING = re.compile(r"\s(?:an?|the|with|by|of|and|or)$")  # no sentence ends so
_SENTENCE_END = tuple(".!?。！？")


def read_scalar(scalar: Document, event: Any, text: str, key: str, key_column: int) -> None:
    """Fill in `scalar` from its parse event. `key` is the nearest key above it, folded."""
    scalar.content = event.value
    if event.style == '"':
        _check_escapes(scalar, event.value, key)
    elif event.style in ("|", ">"):
        scalar.content = event.value.rstrip("\n")
    elif not event.style:
        if key in _FREE_TEXT:
            _check_comment(scalar, event, text, key, key_column)
        if key not in PROSE_KEYS:
            _check_punctuation(scalar, event.value, key)
    if key in _COMMAND_WORDS and (space := ODD_SPACE.search(event.value)):
        scalar.report(*odd_space(space[0]))


def odd_space(character: str) -> tuple[str, str, str]:
    message = f"The line has U+{ord(character):04X}, which only looks like a space."
    return "odd-space", message, "Type an ordinary space in its place."


def _check_escapes(scalar: Document, value: str, key: str) -> None:
    # JSON writes an emoji as two escapes.
    value = value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    scalar.content = value
    if found := (_ANY_CONTROL if key in _FILE_NAMES else _CONTROL).search(value):
        escape = _ESCAPES.get(found[0], f"u{ord(found[0]):04x}")
        name = "a backspace, a control character" if escape == "b" else "a control character"
        message = f"In double quotes, `\\{escape}` becomes {name}."
        scalar.report("control-character", message, SINGLE_QUOTES)


def _check_comment(scalar: Document, event: Any, text: str, key: str, key_column: int) -> None:
    """Tell `Fix bug #12 first` from `Fix bugs first.  # says QA`, and speak up when in doubt."""
    value, end = event.value, event.end_mark.index
    if found := _TRAILING_COMMENT.match(text, end):
        set_apart = found[1] != " "
    elif (found := _WRAPPED_COMMENT.match(text, end)) and len(found[1]) > key_column:
        set_apart = False
    else:
        return
    rest = found[2].rstrip()
    finished = value.endswith(_SENTENCE_END) and not rest[1:2].isdigit()
    attached = bool(rest[1:2].strip(" \t#"))
    cause = f"` #` starts a comment in YAML, so `{rest[:60]}` is cut from `{key}`."
    advice = f"{QUOTE_IT} If it is a comment, put two spaces before the `#` and one after."
    if not set_apart and ((attached and not finished) or _DANGLING.search(value[-20:])):
        scalar.content = f"{value} {rest}".strip()
        scalar.report(CUT_TEXT, cause, f"{advice} Until then ELF reads it as text.")
    elif attached or not (set_apart or finished):
        scalar.report(CUT_TEXT, cause, advice, "warning")


def _check_punctuation(scalar: Document, value: str, key: str) -> None:
    if value.startswith(("“", "‘", "„")) and value.endswith(("”", "’", "“")):
        message = (
            f"The curly quotes in {value[:60]} are part of the value: YAML does not know them."
        )
        scalar.report("curly-quotes", message, "Use straight quotes.")
    elif key in _WORD_LISTS and ", " in value and "{" not in value:
        message = f"`{value[:60]}` is one item, commas included."
        advice = "For a list, put it in [brackets]. For one item, put it in quotes."
        scalar.report("comma-list", message, advice, "warning")
