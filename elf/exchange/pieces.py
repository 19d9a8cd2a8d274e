"""Make each passage's entries, with the names and fingerprints by which imports know them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from elf.compiler.naming import slug
from elf.exchange.imported import RowState
from elf.exchange.ledger import fingerprint
from elf.exchange.markdown import parts
from elf.exchange.reading import InputFile, Passage, Reading
from elf.exchange.report import Outcome
from elf.model.entries import Body, Heuristic, Kind, Memory, Rule
from elf.model.provenance import source_comment
from elf.privacy.invisible import without_invisible
from elf.syntax.headings import split_headings
from elf.syntax.yaml.writer import to_data

_LONGEST_RULE = 5000  # characters: a rule is never cut, so it must fit any host's block


@dataclass(eq=False)
class Piece:
    """A passage on its way to becoming entries."""

    reading: Reading
    passage: Passage
    name: str  # below the kind's folder

    @cached_property
    def whole(self) -> Rule | Heuristic | Memory:
        return self._body(self.passage.text)

    @cached_property
    def digest(self) -> str:
        """Its key in the ledger."""
        return digest_of(self.whole)

    @cached_property
    def key(self) -> str:
        return fingerprint(self.passage.key)

    @cached_property
    def text(self) -> str:
        """A fingerprint that follows its spacing and description, but not its headings."""
        own = split_headings(self.passage.text)[1]
        return fingerprint(own, self.passage.activation.description)

    @property
    def source(self) -> InputFile:
        return self.reading.source

    @property
    def state(self) -> RowState:
        """How its entries will stand to it."""
        is_store = self.source.place is not None and self.source.place.format.is_store
        return RowState.COPIED if is_store else RowState.FOLLOWS

    def bodies(self, max_item_chars: int) -> list[Rule | Heuristic | Memory]:
        """Return its entries: one, unless it is too long for one."""
        limit = _LONGEST_RULE if isinstance(self.whole, Rule) else max_item_chars
        texts = parts.split(self.passage.text, limit - len(self._body("").text))
        return list(map(self._body, texts))

    def comment(self, part: int, total: int) -> str:
        unit, lines = self.reading.report.unit, self.passage.lines
        first, last = min(lines), max(lines)
        where = f"{unit} {first}" if first == last else f"{unit}s {first}-{last}"
        where += f", part {part} of {total}" if total > 1 else ""
        origin = source_comment(self.source.name, where)
        return without_invisible(f"{origin}\n{self.passage.activation.description}".strip())

    def account(self, outcome: Outcome, reason: str, ids: Sequence[str] = ()) -> None:
        lines = (*self.passage.inherited, *self.passage.lines)
        self.reading.report.account(lines, outcome, reason, ids)

    def _body(self, text: str) -> Rule | Heuristic | Memory:
        activation = self.passage.activation
        text = f"{activation.condition}\n\n{text}".lstrip("\n")
        if activation.when:
            return Heuristic(text=text, when=activation.when)
        if activation.always:
            return Rule(text=text)
        return Memory(text=text, cues=(activation.description,) if activation.description else ())


def pieces_of(reading: Reading) -> list[Piece]:
    stem, total = _stem(reading.source), len(reading.passages)
    if total == 1:
        return [Piece(reading, reading.passages[0], stem)]
    # Numbers keep a document's order once its source is gone.
    width = max(2, len(str(total)))
    return [
        Piece(reading, passage, f"{stem}/{number:0{width}}-{slug(passage.title or 'intro')}")
        for number, passage in enumerate(reading.passages, 1)
    ]


def distinct_pieces(readings: Sequence[Reading]) -> list[Piece]:
    """Return the pieces of these files, and report those that only copy an earlier one."""
    by_digest: dict[str, Piece] = {}
    everywhere: dict[str, Piece] = {}  # by text: those that cover any other trigger
    for piece in (piece for reading in readings for piece in pieces_of(reading)):
        text, place = fingerprint(piece.passage.text.split()), piece.source.place
        is_original = place is not None and place.format.is_generator_source
        if first := by_digest.get(piece.digest) or (None if is_original else everywhere.get(text)):
            piece.account("skipped", f"a copy of text in {first.source.name}")
            continue
        by_digest[piece.digest] = piece
        if is_original or piece.passage.activation.always:
            everywhere[text] = piece
    return list(by_digest.values())


def digest_of(body: Body) -> str:
    """Return a fingerprint that is equal for the same words under the same trigger."""
    return fingerprint(Kind.of(body), body.text.split(), _when(body))


def applies_alike(one: Body, other: Body) -> bool:
    return type(one) is type(other) and _when(one) == _when(other)


def _when(body: Body) -> object:
    return to_data(body).get("when") if isinstance(body, Heuristic) else None


def _stem(source: InputFile) -> str:
    place, path = source.place, source.path
    if place and place.format.content == "database":
        return place.format.name
    name = path.parent.name if path.stem == "RULE" else path.name
    name = re.sub(r"(\.instructions)?\.(mdc?|markdown|txt)$", "", name, flags=re.I)
    return slug(f"{source.folder} {name}")
