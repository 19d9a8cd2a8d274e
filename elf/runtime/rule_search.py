"""Make the rules, heuristics, guards and rewrites in force searchable, beside the memories."""

from collections.abc import Iterator
from typing import cast

from elf.model.entries import Body, Entry, Guard, Heuristic, Rewrite, Rule
from elf.model.items import Item
from elf.model.rulebook import Rulebook
from elf.runtime.context import item_of
from elf.store.corpus import Corpus, IndexedText


def rules_in_force(book: Rulebook) -> dict[str, Entry[Body]]:
    """Return every entry but the memories, by id."""
    entries: list[Entry[Body]] = [*book.rules, *book.heuristics, *book.guards, *book.rewrites]
    return {entry.id: entry for entry in reversed(entries)}


def index_rules(corpus: Corpus, book: Rulebook) -> None:
    """Make the corpus hold just these entries. It writes only if they have changed."""
    texts = {id: "\n".join(_searchable(entry)) for id, entry in rules_in_force(book).items()}
    if (indexed := corpus.texts()) != texts:
        corpus.remove(indexed.keys() - texts.keys())
        corpus.put(IndexedText(id, text) for id, text in texts.items())


def rule_item(entry: Entry[Body]) -> Item:
    """Return an entry as a search shows it: a guard with its reason and its way out."""
    body = entry.body
    if not isinstance(body, Guard | Rewrite):
        return item_of(cast(Entry[Rule | Heuristic], entry))
    note = str(body.action) if isinstance(body, Guard) else ""
    text = "\n".join(_description(body))
    return Item(id=entry.id, kind=entry.kind.value, origin=entry.origin, text=text, note=note)


def _description(body: Body) -> Iterator[str]:
    if isinstance(body, Rewrite):
        yield f"Use `{body.to}` for {' or '.join(f'`{words}`' for words in body.from_)}."
    if body.text:
        yield body.text.strip()
    if body.why:
        yield f"Why: {body.why.strip()}"
    if isinstance(body, Guard) and body.instead:
        yield f"Instead: {body.instead.strip()}"


def _searchable(entry: Entry[Body]) -> Iterator[str]:
    """Yield an entry's words, and what sets it off, which is what a blocked person knows."""
    body = entry.body
    yield from _description(body)
    yield " ".join((entry.name.partition("/")[2], *body.tags))
    if isinstance(body, Guard | Heuristic):
        cases = body.examples.match if body.examples else ()
        yield from (case for case in cases if isinstance(case, str))
        triggers = ((*w.command, *w.flags, *w.keywords, *w.paths, *w.changed) for w in body.when)
        yield " ".join(dict.fromkeys(word for words in triggers for word in words))
