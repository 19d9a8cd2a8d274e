"""Find secrets by the name before them: `DB_PASSWORD=x`, `"token": "x"`, `--api-key x`."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from elf.privacy.spans import Secret
from elf.privacy.values import VALUE, is_path, is_placeholder, is_prose, looks_random

_CUES = ("pass", "pw", "secret", "token", "key", "auth", "cred", "sig", "sess", "salt", "_pat")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_LONGEST_NAME = 64
_SIGN_STARTS = frozenset("\\\"'*`=:?> \t\r\n")
_ASSIGNMENT = (
    r"""(?:\\?["']\]?|\*\*|`)?(?P<sign>"""
    r"""["']?,?\s{1,40}"?value"?[:=] ?"""  # a name and a value, as Kubernetes lists them
    r"""|: ?(?:str|string|String) ?= ?|: [|>]-?\r?\n[ \t]{1,40}"""
    r"""|[ \t]{0,40}(?:=>|[:?]=|={1,3}|:(?!:)(?:\*\*)?)[ \t]{0,40}"""
    r"""|>(?=[^<\n]{1,400}</)| (?:is|was|to|provided):? |(?<=["']), ?(?=["'])"""
    r"""|[ \t]{1,40}(?!-))(?:[bru](?=["']))?""" + VALUE
)

_SECRET_ENDINGS = ("password", "passwd", "passphrase", "passcode", "secret", "token", "apikey")
_SECRET_WORDS = {"pass", "pwd", "pw", "sshpass", "storepass", "keypass", "requirepass", "pat"}
_KEY_OWNERS = (
    *("api", "access", "secret", "private", "signing", "encryption", "master", "account", "app"),
    *("license", "auth", "subscription", "admin", "shared", "hmac", "jwt", "application", "role"),
)
_SPACED_KEY_OWNERS = tuple(f"{owner} " for owner in _KEY_OWNERS)
_VAGUE_WORDS = {
    *("auth", "authorization", "credential", "credentials", "creds", "secrets", "salt", "sig"),
    *("signature", "sessionid", "jsessionid", "phpsessid"),
}
# After a secret's name, these make it a fact about the secret: TOKEN_URL, --password-file.
_DESCRIPTIONS = {
    *("file", "path", "dir", "url", "uri", "endpoint", "name", "id", "type", "count", "limit"),
    *("length", "size", "ttl", "expiry", "expires", "at", "stdin", "env", "arn", "ref", "error"),
    *("header", "prefix", "method", "algorithm", "sock", "host", "version", "policy", "helper"),
}
_PLAIN_NAMES = ("PASS", "Pass", "pat", "PWD", "OLDPWD")
_PLAIN_KEYS = {"public", "cache", "primary", "foreign", "partition", "sort", "idempotency", "host"}


class _Naming(Enum):
    PLAIN = auto()
    VAGUE = auto()  # a secret only if the value looks like one
    SECRET = auto()


class _Assignment(NamedTuple):
    before: str  # on its line, up to the name
    name: str
    sign: str
    value: str
    quoted: bool
    after: str  # the rest of its line


def find(text: str, folded: str) -> Iterator[Secret]:
    done = 0
    for start, end in _cued_names(folded):
        if end <= done or (naming := _naming(text[start:end])) is _Naming.PLAIN:
            continue
        # The bound keeps this linear. A longer value is followed to its end once it is judged.
        if not (found := re.compile(_ASSIGNMENT).match(text, end, end + 500)):
            continue
        assignment = _read(text, start, found)
        if length := _secret_length(assignment, naming):
            first = found.start(found.lastgroup or 0)
            done = first + length
            if done >= end + 499 and (whole := re.compile(_ASSIGNMENT).match(text, end)):
                done = whole.end()
            yield Secret(f"value of {assignment.name}", first, done)


def _cued_names(folded: str) -> Iterator[tuple[int, int]]:
    if not any(cue in folded for cue in _CUES):
        return
    for found in re.finditer(rf"(?:{'|'.join(_CUES)})[a-z0-9_.-]*+", folded):
        if folded[found.end() : found.end() + 1] not in _SIGN_STARTS:
            continue
        lead = folded[max(0, found.start() - _LONGEST_NAME) : found.start()]
        if len(found[0]) <= _LONGEST_NAME:
            if found[0] == "key" and lead.endswith(_SPACED_KEY_OWNERS):
                lead = f"{lead[:-1]}_"  # "API key" is one name
            yield found.start() - len(lead) + len(lead.rstrip(_NAME_CHARACTERS)), found.end()


@lru_cache(maxsize=512)
def _naming(name: str) -> _Naming:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    if name.endswith(".") or words[-1] in _DESCRIPTIONS or name in _PLAIN_NAMES:
        return _Naming.PLAIN
    secret = [
        word in _SECRET_WORDS
        or word.endswith(_SECRET_ENDINGS)
        or (word.endswith("key") and (previous + word[:-3]).endswith(_KEY_OWNERS))
        for previous, word in zip(["", *words], words, strict=False)
    ]
    if name == "pass":  # mostly the verb
        return _Naming.VAGUE
    if secret[-1] or name in ("_auth", "REDISCLI_AUTH", "client-key-data"):
        return _Naming.SECRET
    is_key = words[-1] == "key" and not _PLAIN_KEYS.intersection(words)
    if any(secret) or words[-1] in _VAGUE_WORDS or is_key:
        return _Naming.VAGUE
    return _Naming.PLAIN


def _read(text: str, start: int, found: re.Match[str]) -> _Assignment:
    before = text[max(0, start - 40) : start].rpartition("\n")[2]
    name, sign, value = text[start : found.start()], found["sign"], found[found.lastgroup or 0]
    quoted = found.lastgroup != "bare"
    if not quoted:
        value = _trimmed(value, before, sign)
    end = found.start(found.lastgroup or 0) + len(value)
    after = text[end : end + 200].partition("\n")[0].partition(" #")[0].rstrip()
    return _Assignment(before, name, sign, value, quoted, after)


def _trimmed(value: str, before: str, sign: str) -> str:
    """Trim what follows an unquoted value, allowing for punctuation in a password."""
    if sign == ">":
        return value.partition("</")[0]
    if before.endswith(("?", "&", "&amp;")):
        return re.split(r"[&#]", value)[0].rstrip(".,;:)>")
    if is_placeholder(value):
        return value
    return re.split(r"[;&,](?=[A-Za-z_]{2,30}=)|&&", value)[0].rstrip(",;)}")


def _secret_length(found: _Assignment, naming: _Naming) -> int:
    """Return how many characters are secret, from the start of the value."""
    if is_placeholder(found.value) or is_path(found.value) or _is_code(found):
        return 0
    if naming is _Naming.VAGUE:
        return len(found.value) if _is_vague_secret(found) else 0
    if looks_random(found.value.rstrip(".:"), 8 if found.sign.isspace() else 5):
        return len(found.value) if found.quoted or "://" not in found.value else 0
    if found.sign.strip() == ":" and not found.quoted:
        return _yaml_length(found)
    return len(found.value) if _is_plainly_assigned(found) else 0


def _is_vague_secret(found: _Assignment) -> bool:
    if not re.fullmatch(r"[\w+/=%.:~!@#$^*-]+", found.value) or "://" in found.value:
        return False
    if found.name.lower() in ("key", "--key"):  # mostly a map's, a cache's or a host's
        return found.before.endswith(("?", "&")) and looks_random(found.value, 16)
    if found.sign.strip() in ("", "to") and not found.name.startswith("-"):
        return False
    return looks_random(found.value, 6 if found.name == "pass" else 12)


def _is_code(found: _Assignment) -> bool:
    """Return whether the value is code that holds no secret, as in `token = read_token()`."""
    if found.quoted or (found.name.isupper() and found.sign == "="):
        return False
    if re.match(r"[a-z_.]{2,60}(?:[A-Z][a-z]+)*[(\[]|[A-Z][a-z]+(?:\[|\.[a-z])", found.value):
        return not re.search(r"\d|[)\]]\w", found.value)
    if re.match(r"(?:process\.env|os\.environ|import\.meta|secrets|var|self|this)\.", found.value):
        return True
    is_argument = found.before.endswith(("(", ", ")) or found.after == "," or found.sign == " = "
    names_it = re.fullmatch(r"[A-Za-z_.]*(?i:password|token|secret|key)", found.value)
    return is_argument and bool(names_it) and not found.name.isupper()


def _is_plainly_assigned(found: _Assignment) -> bool:
    """Return whether even an ordinary word here is a secret."""
    if found.name.startswith("--"):
        is_help = found.sign.isspace() and found.value.isupper()  # --token TOKEN
        return found.quoted or not (is_help or is_prose(found.value))
    is_field = found.sign == "=" or found.before.endswith(('"', "'"))
    if found.name.lower() == "token" and not is_field:
        return False  # a parser's: Unexpected token '<'
    if found.sign.strip(" :") in ("is", "was", "to", "provided") or found.sign.isspace():
        return found.quoted and "pass" in found.name.lower()
    if found.sign.strip() == "," or (found.sign == "= " and not found.quoted):
        return False  # the next item of a list, or the command after an empty variable
    return found.sign in ("=", ">") or not is_prose(found.value) or found.value.count(" ") > 5


def _yaml_length(found: _Assignment) -> int:
    """Return the length of a YAML secret: words after a colon on their own line, unless prose."""
    line = found.value + found.after
    is_phrase = bool(found.after) and "pass" not in found.name.lower()
    if found.before.strip(" \t-+>") or is_phrase or is_prose(line) or line.endswith((".", ";")):
        return 0
    return len(line)
