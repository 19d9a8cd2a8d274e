"""Find and remove characters that a language model reads and a reviewer cannot see."""

import re
import unicodedata

_TAGS = "\U000e0020-\U000e007e"
_INVISIBLE = (
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200f\u2028-\u202e\u2060-\u206f"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]"
)
# Where writing needs one: in emoji and flags, and beside the letters of other scripts.
_NEEDED = (
    f"\U0001f3f4[{_TAGS}]{{4,6}}\U000e007f"
    "|[0-9#*]\ufe0f\u20e3"
    "|[\xa9\xae\u203c\u2049\u2100-\u3163\u3200-\u9fff\U0001f000-\U0001faff][\ufe00-\ufe0f]\u200d?"
    "|[\u0590-\u1fff\u2100-\u2bff\U0001f000-\U0001faff][\u200c\u200d]"
    "|[\u0590-\u08ff][\u200e\u200f\u061c]|[\u200e\u200f\u061c](?=[\u0590-\u08ff])"
    "|[\u3400-\u9fff][\U000e0100-\U000e01ef]"
)
_HIDDEN = re.compile(f"{_NEEDED}|(?P<hidden>{_INVISIBLE})")


def invisible_characters(text: str) -> list[tuple[int, str]]:
    """Return the line number and name of the first invisible character on each line."""
    if text.isascii():
        return []
    found = []
    for number, line in enumerate(text.split("\n"), 1):
        if hidden := next(filter(None, _HIDDEN.findall(line)), None):
            found.append((number, f"U+{ord(hidden):04X} {unicodedata.name(hidden, '')}".rstrip()))
    return found


def without_invisible(text: str) -> str:
    """Remove invisible characters. A line or paragraph separator becomes a space, to part words."""
    return _HIDDEN.sub(_replacement, text)


def _replacement(found: re.Match[str]) -> str:
    if not found["hidden"]:
        return found[0]
    return " " if found[0].isspace() else ""
