"""Tell a document's examples, code and prose from the real secrets that they resemble."""

import re

from elf.model.regex import lazy_regex
from elf.model.text import name_set
from elf.privacy.spans import Secret

# A value that says one of these is made up, whatever else it holds.
_PLACEHOLDER = lazy_regex(
    r"(?i:example|placeholder|changeme|redacted|(?<![a-z0-9])(?:your|dummy|sample)[-_ ])"
    r"|\.\.\.|…|x{4}|X{4}|\*{3}|<[\w |-]+>|\$\{|\{\{|^\[[\w -]+\]?\W?$"
    r"|\.eyJzdWIiOiIxMjM0NTY3ODkw"  # the JSON web token of every tutorial: its subject counts
)
# A value of plain words is made up if one of them is among these.
_STOCK_WORDS = name_set(
    "password passwd pass pwd secret secrets token tokens key apikey credential credentials auth "
    "bearer jwt hash hashed cookie session value string text name user username admin root guest "
    "postgres mysql redis mongo minio minioadmin test testing dev local demo mock fixture default "
    "my your some any foo bar baz xyz abc change replace here valid invalid wrong weak old new "
    "generate hardcoded strong secure fake stub sample dummy required characters chars bytes"
)
_SHORT_WORDS = name_set("a an be db do id in is it me my no of on or to up")
_WORD = lazy_regex(r"(?i)(?=.*[aeiouy])(?!.*[^aeiouy]{6})[a-z]{3,}")
_STOCK_ENDING = lazy_regex(r"(?:password|secret|token|\w{3}key|[a-z]{3}pass)$")
_TOKEN = lazy_regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
# A word, a small number or an algorithm's name, between separators.
_PHRASE_PART = lazy_regex(r"[A-Z]?[a-z]{1,10}|[A-Z]{1,3}|\d{1,3}|[A-Za-z]{2,4}(?:64|123|256|512)")
# The label of a secret that a service issues, and which therefore is never plain words.
_ISSUED = lazy_regex(r"(?i)value of (?!.*(?:secret|pass|crypt|sign|master|private)).*(?:key|token)")
_COUNTING = ("01234567890123456789", "9876543210", "abcdefghijklmnopqrstuvwxyz")
_COOKIE_ATTRIBUTE = lazy_regex(
    r"(?i); ?(?:httponly|secure|partitioned|(?:samesite|path|domain|max-age|expires)=[^;]*)"
)
_NAME = r"[A-Za-z_$@][\w$]*"
_EXPRESSION = lazy_regex(rf"[&*!(]*({_NAME}(?:(?:\??\.|::|->){_NAME})*)([(\[<{{!?].*)?")
# A remark in brackets or bold, a phrase, or a YAML tag.
_PROSE = lazy_regex(r"[(*_]+[A-Za-z][a-z-]*\W*|[A-Za-z]+(,? [\w+()-]+)+|![a-z]+ [|>]")
_STANDARD = lazy_regex(
    r"(?i)argon2\w{0,2}|\wcrypt|pbkdf2|oauth[\d.]{1,3}|(?:aes|sha|rsa)-?\d{3,4}(?:-[a-z]{3})?"
)
_SHORTEST = 6  # characters of a secret
_KEY_BODY = lazy_regex(r"[A-Za-z0-9+/]{16}")


def is_example(text: str, found: Secret) -> bool:
    value = text[found.start : found.end][:2000]
    if found.kind == "private text":
        return False
    if found.kind == "private key":
        return not _KEY_BODY.search(value)
    if found.kind == "cookie":
        values = (pair.rpartition("=")[2] for pair in _COOKIE_ATTRIBUTE.sub("", value).split(";"))
        return all(_PLACEHOLDER.search(each) or _is_made_up(each) for each in values)
    before, after = text[max(0, found.start - 3) : found.start], text[found.end : found.end + 1]
    is_bare = found.kind.startswith("value of") and not before.endswith(("'", '"'))
    return bool(
        _PLACEHOLDER.search(value + after)
        or _STANDARD.fullmatch(value)
        or _is_made_up(value)
        or _is_description(value, found.kind)
        or text.endswith(f"://{value}:", 0, found.start)  # a local database's: the user's name
        or (is_bare and (_is_prose(value) or _is_code(value, before, after)))
    )


def _is_made_up(value: str) -> bool:
    """Return whether a value is only words and counting, as `test-key-123` and `abc123` are."""
    if len(value) < _SHORTEST:
        return len(value) < 4 or not value.isdigit() or _counts(value)  # else it may be a PIN
    tokens = _TOKEN.findall(re.sub(r"(?i)p[a@]ssw[o0]rd", "Password", value))
    counted = [token for token in tokens if len(token) > 2 and _counts(token.lower())]
    rest = [token for token in tokens if token not in counted]
    if not _are_words(rest):
        return False
    words = [token.lower() for token in rest]
    is_stock = any(word in _STOCK_WORDS or _STOCK_ENDING.search(word) for word in words)
    is_phrase = bool(counted) and len(re.findall(r"[-_ ][a-z]+(?![^-_ ])", value)) > 1
    return is_stock or is_phrase or 2 * sum(map(len, counted)) >= len(value)


def _is_description(value: str, kind: str) -> bool:
    """Return whether words stand where a secret would, as `at-least-32-characters` does."""
    parts = re.split(r"[-_ |:]", value)
    if not all(map(_PHRASE_PART.fullmatch, parts)):
        return False
    if not all(_WORD.fullmatch(part) for part in parts if len(part) > 3 and part.isalpha()):
        return False
    if not _STOCK_WORDS.isdisjoint(map(str.lower, parts)):
        return True
    return bool(_ISSUED.fullmatch(kind)) and max(map(len, parts)) < 8  # or it may be random letters


def _counts(token: str) -> bool:
    return len(set(token)) == 1 or any(token in run for run in _COUNTING)


def _are_words(tokens: list[str]) -> bool:
    """Return whether these read as words. Random text falls into many short, unsayable tokens."""
    words = [token for token in tokens if token.lower() not in _SHORT_WORDS]
    odd = [word for word in words if not _WORD.fullmatch(word) and word.lower() not in _STOCK_WORDS]
    # One may be a vendor's prefix or a small number, as in `sk_test_key` and `token-2`.
    return not odd or (
        len(odd) == 1 and len(odd[0]) < 5 and (odd[0] == tokens[0] or len(odd[0]) < 3)
    )


def _is_prose(value: str) -> bool:
    if not value.isascii():
        return not re.search(r"\d", value)
    return bool(_PROSE.fullmatch(value))


def _is_code(value: str, before: str, after: str) -> bool:
    found = _EXPRESSION.fullmatch(value)
    tokens = _TOKEN.findall(found[1]) if found else []
    if not found or 3 * sum(not token.isdigit() for token in tokens) > len(found[1]):
        return False  # too many tokens for a name that a person wrote
    is_compound = bool(re.search(r"\.|::|->", found[1]) or (found[2] or "!")[0] in "([<{")
    is_in_code = before.endswith((" = ", "=> ", ":= ")) or after in tuple(",;)}")
    is_name = _are_words(tokens) and not re.search(r"\d", value)
    return (is_compound and len(set(re.findall(r"\d+", found[1]))) < 2) or (is_in_code and is_name)
