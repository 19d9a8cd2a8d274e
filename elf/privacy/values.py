"""Tell a secret from what else may stand in its place: a variable, a blank, a word of prose."""

import re

# A shell word or a scalar. An unclosed quote runs to the end of its line.
VALUE = (
    r"""(?:\\"(?P<escaped>(?:[^"\\\n]|\\[^"\n])*+)"""
    r"""|(?<==)"(?P<lines>(?:[^"\\]|\\.){0,400}+)(?=")"""
    r"""|"(?P<double>(?:[^"\\\n]|\\.)*+)"""
    r"""|\$?'(?P<single>[^'\n]*+)"""
    r"""|`(?P<ticked>[^`\s]++)(?=`)"""
    r"""|(?P<bare>\$?\{\{[^\n}]{0,80}\}\}|<[\w -]{1,40}>|(?:[^\s"'`\\]|\\[^"nr\n])++))"""
)

_PLACEHOLDER = (
    r"(?:\$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_]+|[a-z]+(?:[A-Z][a-z]+)+|\d)|\$[{(].*|%\w+%|%s"
    r"|\{\{.*|#?\{[\w.]*\}|<[\w .-]*>|\[REDACTED\].*|[*xX.…•#=_-]+|(?:op|vault)://.*"
    r"|(?:\((?:\?:|\?P?<\w+>)?)?(?:\\\\?[SsWwd]|\.|\[[^\]]{1,30}\])[*+{?].*"  # a regex
    r"|(?i:true|false|null|none|nil|undefined|yes|no|on|off|[01]|\[?redacted\]?|\[filtered\]"
    r"|(?:your|my)[-_][a-z_-]*(?:here|key|token)|your[-_][a-z_-]+))[,.;:)}\]]*"
)
_WORD = r"(?:[A-Z]?[a-z]++(?:[A-Z][a-z]{2,}+)*+|[A-Z]{1,8}+|v?\d{1,4}+|[^\x00-\x7f]++)"
_WORDS = rf"[\W_]*+(?:{_WORD}(?:[\W_]++|$))*+"
_PATH = r"(?:~|\.{1,2})?(?:/[\w.@-]+)+/?|[\w./-]+\.(?:json|ya?ml|txt|pem|key|env|toml|py|[jt]sx?)"
_PROSE = """
    a an and any are as ask at be by can do for from if in is it its must never no not of on or see
    should that the then this to use via was when will with you your
    absent authentication bad denied empty error expected expired failed flag found hidden
    incorrect invalid missing ok option optional permission read required revoked set unset valid
    write bool boolean bytes int number object secretstr str string text unknown varchar
"""
PROSE_WORDS = frozenset(_PROSE.split())


def is_placeholder(value: str) -> bool:
    return not value.strip() or re.fullmatch(_PLACEHOLDER, value[:200]) is not None


def is_path(value: str) -> bool:
    # Base64 may begin with a slash too, but is not made of words.
    return len(value) < 200 and bool(re.fullmatch(_PATH, value)) and ("." in value or _wordy(value))


def is_prose(value: str) -> bool:
    return any(word.strip(".,;:!?()") in PROSE_WORDS for word in value.lower().split())


def looks_random(value: str, shortest: int = 6) -> bool:
    """Return whether `value` is neither words nor a path, as "hunter2" and "xKqPzw" are not."""
    return len(value) >= shortest and not _wordy(value) and not is_path(value)


def _wordy(value: str) -> bool:
    return re.fullmatch(_WORDS, value[:200]) is not None
