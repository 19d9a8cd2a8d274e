"""Find a correction in a user's own words: "no, use pnpm instead of npm".

A false alarm would teach the agent something that nobody said, so a sentence must be an order or
a statement of the team's habit, and name both sides briefly.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from elf.learning.fixes import programs
from elf.model.events import Message

_CUES = ("instead", "not", "n't", "n’t", "never", "rather", "stop", "prefer", "dont")
_LONGEST_MESSAGE = 600  # read from its start; what follows is mostly pasted

_OBJECTION = (
    r"(?:no+|nope|nah|wrong|wait|stop|actually|again|oops|ugh|sorry|remember|correction"
    r"|that['’]?s (?:wrong|not right|incorrect)|i (?:said|meant|told you(?: to)?))"
)
_FILLER = (
    r"(?:please|always|just|ok(?:ay)?|and|but|so|also|hey|from now on|going forward|next time"
    r"|in (?:the )?future|here|(?:in|for|on) this (?:repo|repository|project|codebase|team)"
    r"|(?:you|we) (?:should|must|need to|have to)(?: have| be)?|we|this (?:repo|project))"
)
_LEAD = rf"(?:(?:{_OBJECTION}|{_FILLER})\b[\s,.:!;—–-]*){{0,6}}"
_USE = r"(?:use[sd]?|using|run|call|prefer)"
_DONT = (
    r"(?:(?:do not|don['’]?t|never)(?: ever)? (?:use|run|call)|(?:stop|avoid) (?:using|running))"
)
_WORD = r"[^\s,;`\"]{1,60}(?<![.!?])"
_TERM = rf"(?:`[^`\n]{{1,80}}`|\"[^\"\n]{{1,80}}\"|{_WORD}(?: {_WORD}){{0,3}}?)"
_NEW, _OLD = f"(?P<new>{_TERM})", f"(?P<old>{_TERM})"
_PLACE = r"(?: (?:here|please|anymore|(?:in|for|on) this (?:repo|repository|project|codebase)))*"
_BREAK = r"(?:[,;:.!]| ?[—–]| -+)"
_END = (
    rf"(?: instead)?{_PLACE}(?:\s*$|[.!]+(?:\s|$)|[,;] | ?[—–(]| -+ "
    r"| (?:because|since|when|for|in|to|and|from now on)\b)"
)
_FORMS = (
    rf"{_USE} {_NEW}{_PLACE}{_BREAK}? \(?(?:instead of|rather than|and not|not|never) {_OLD}\)?",
    rf"prefer {_NEW} (?:over|to) {_OLD}",
    rf"{_DONT} {_OLD}{_PLACE}{_BREAK}? {_LEAD}{_USE} {_NEW}",
    rf"(?:instead of|rather than|not)(?: using| running)? {_OLD}{_BREAK}? {_LEAD}{_USE} {_NEW}",
)
# These are corrections only after a "no", and between two technical terms.
_BARE_FORMS = (
    rf"(?:it['’]?s(?: called)? |it is |it should be )?{_NEW},? (?:instead of|not) {_OLD}",
)
_PASSING = r"\b(?:for now|this time|this once|just once|temporarily|for the moment|for this one)\b"
_VAGUE = (
    r"(?:th(?:is|at|ese|ose)|it|them|one|mine|yours|what\w*|any\w*|some\w*|really|yet|now|sure"
    r"|quite|i|you|we|he|she|they|there|to|if|so|too|at|just|only|all|your|my|more|less)\b(?![-.]\w)"
)
_VERB = (
    r"\b(?:is|are|was|were|does|do|did|will|would|should|can|could|has|have|but|or|if|not"
    r"|instead|rather)\b"
)
_POINTER = (
    r"\b(?:ones?|other|first|second|third|last|former|latter|previous|same|above|below|left|right"
    r"|option \w|red|green|blue|yellow|gr[ae]y|black|white)$|^\W?\d[\d.]*\w{0,3}$|^\w$"
)
_LASTING = (
    r"\b(?:always|never|from now on|going forward|in (?:the )?future"
    r"|(?:in|for|on) this (?:repo|repository|project|codebase|team))\b"
)
# A sentence that plainly states a lasting rule, or asks for something to be remembered.
_STANDING = (
    r"^(?:(?:please|and|also|but|so|no|ok),? )*(?:(?:you|we) (?:should |must )?)?"
    r"(?:(?:always|never)(?! mind| seen| \w+ed\b) \w+ |remember(?:[:,]| that| this| we| to always))"
    r"|^going forward|\b(?:from now on|for future (?:sessions|reference)|(?:do not|don't) ever)\b"
    r"|\b(?:add|save|document|record|note|write|put|capture) "
    r"(?:.{0,40}\b(?:a|as|this|that|the|these) (?:learning|lesson)s?\b(?! rate)"
    r"|(?:this|that|it|these|a (?:rule|note))(?: \w+)? (?:to|in) (?:your |the )?"
    r"(?:memory\b(?! \w)|(?:agents|claude|gemini)\.md))"
)
_PHRASE = r"^(?:an?|the|our) \w|`"
_SENTENCE = r"^(?:always|never|do not|don['’]?t|i|we|you) |^[\w -]+ (?:an?|the|is|are) \w"


class Correction(NamedTuple):
    original: str
    corrected: str


def find_correction(message: str) -> Correction | None:
    text = message[:_LONGEST_MESSAGE]
    if not any(cue in text.lower() for cue in _CUES):
        return None
    return next(filter(None, map(_read, _openings(text))), None)


def is_a_persons(message: Message) -> bool:
    """Return whether a person typed the prompt, and not a parent agent or the host."""
    return message.source == "user" and not message.parent


def states_a_rule(message: str) -> bool:
    """Return whether a message plainly states a lasting rule, or asks to remember something."""
    sentences = (
        re.match(r".*?(?:[.!?](?=\s|$)|$)", text) for text in _openings(message[:_LONGEST_MESSAGE])
    )
    stated = (found[0] for found in sentences if found and not re.search(_PASSING, found[0], re.I))
    is_question = re.compile(r"(?i)^(?!(?:can|could|would) you ).*\?$").match
    return any(re.search(_STANDING, each, re.I) and not is_question(each) for each in stated)


def term_of(side: str) -> str:
    """Return the term that one side of a correction names: `pnpm` for "Use `pnpm`."."""
    term = re.sub(r"(?i)^(?:use|using) +(?=\S)|(?<=[\w`])\.$", "", side)
    return term[1:-1] if re.fullmatch(r"`[^`]*[^`\s][^`]*`", term) else term


def wording(original: str, corrected: str) -> str:
    """Word a correction as a sentence, whether its sides are names, phrases or sentences."""
    old, new = term_of(original), term_of(corrected)
    if any(re.search(_SENTENCE, term, re.I) for term in (old, new)):
        return f'Not "{original}", but "{corrected}".'
    old, new = (term if re.search(_PHRASE, term, re.I) else f"`{term}`" for term in (old, new))
    return f"Use {new} instead of {old}."


def _openings(text: str) -> Iterator[str]:
    """Yield each line from the start of each sentence, unless it is quoted or a step of a plan."""
    for line in re.sub(r"(?s)```.*?(?:```|\Z)", "", text).splitlines():
        if not re.match(r">|    |\t|\s*\d+\. ", line):
            for start in re.finditer(r"^\s*|[.!?] +", line):
                yield line[start.end() :]


def _read(text: str) -> Correction | None:
    has_paused = re.match(rf"{_OBJECTION}(?:[,.:!]| ?[—–-])|i (?:said|meant) ", text, re.I)
    for form in (*_FORMS, *(_BARE_FORMS if has_paused else ())):
        if not (found := re.match(_LEAD + form + _END, text, re.I)):
            continue
        sentence = re.match(r".*?(?:[.!?](?=\s|$)|$)", text[found.end("new") :])
        if (sentence and sentence[0].endswith("?")) or re.search(_PASSING, text, re.I):
            return None
        is_firm = bool(re.search(_LASTING, found[0], re.I))
        old, new = found["old"], found["new"]
        names = partial(_names_a_thing, is_firm=is_firm) if form in _FORMS else _is_technical
        if names(old) and names(new):
            old, new = (term.strip("`\"'").strip() for term in (old, new))
            return Correction(old, new) if old and new and old != new else None
    return None


def _is_technical(term: str) -> bool:
    return term.split()[0] in programs.FAMILIES or bool(re.search(r"^[`\"]|\w[_./]\w|--\w", term))


def _names_a_thing(term: str, is_firm: bool) -> bool:
    if term.startswith(("`", '"')) or term in programs.FAMILIES:  # `just` is a program too
        return True
    # "Use a map instead of a list" and "use dark blue, not red" are about the task at hand.
    if " " in term and not (is_firm or _is_technical(term)):
        return False
    is_pointer = re.match(_VAGUE, term, re.I) or re.search(_POINTER, term, re.I)
    return not (is_pointer or re.search(_VERB, term, re.I))
