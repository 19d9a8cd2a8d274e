"""Find whole words and phrases in a text, in any script and letter case."""

import unicodedata
from functools import lru_cache

# These are written without spaces, or with particles attached, so any position may end a word.
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


_folded_keyword = lru_cache(maxsize=16_384)(fold)


def has_keyword(folded_text: str, keyword: str) -> bool:
    phrase = _folded_keyword(keyword)
    start = folded_text.find(phrase) if phrase else -1
    while start >= 0:
        if is_boundary(folded_text, start) and is_boundary(folded_text, start + len(phrase)):
            return True
        start = folded_text.find(phrase, start + 1)
    return False


def is_boundary(text: str, position: int) -> bool:
    if position in (0, len(text)):
        return True
    return not (_is_letter(text[position - 1]) and _is_letter(text[position]))


def _is_letter(character: str) -> bool:
    if character.isascii():
        return character.isalnum() or character == "_"
    is_part_of_word = unicodedata.category(character)[0] in "LMN"
    return is_part_of_word and not unicodedata.name(character, "").startswith(_UNSPACED)
