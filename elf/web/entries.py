"""The list of entries, and one entry with its history."""

from collections.abc import Sequence
from dataclasses import replace

from flask import Blueprint, abort, redirect
from werkzeug.wrappers import Response

from elf.compiler.entry_file import EntryFile
from elf.compiler.freshness import Freshness, subjects
from elf.exchange.following import withheld_test
from elf.model.entries import BUILTIN, GLOBAL, PROJECT, Body, Entry, Kind, Memory, superseded_ids
from elf.model.errors import ElfError, Problem
from elf.review.check.files import unread_files
from elf.review.check.references import duplicate_ids
from elf.review.listing import Listed, listed, selected, successors
from elf.review.why import EntryCommit, why
from elf.store.sessions import Sessions
from elf.syntax.yaml.writer import to_yaml
from elf.web.forms import typed
from elf.web.links import address_of, is_private
from elf.web.paging import paged
from elf.web.site import entry_named, page, site_catalog, site_entries, site_journal

pages = Blueprint("entries", __name__)

_ROWS = 30


@pages.get("/entries")
def index() -> Response:
    if is_private(searched := typed("search").strip()):
        return redirect(address_of(searched))
    catalog, entries = site_catalog(), site_entries()
    filters = {name: typed(name) for name in ("search", "scope", "tag")}
    kind = next((kind for kind in Kind if kind == typed("kind")), None)
    found = paged(selected(entries, kind=kind, **filters), _ROWS)
    problems = _problems(entries)
    return page(
        "entries",
        filters={**filters, "kind": kind},
        scopes=dict.fromkeys([PROJECT, GLOBAL, BUILTIN, *(entry.origin for entry in entries)]),
        tags=sorted({tag.casefold() for entry in entries for tag in entry.body.tags}),
        found=found,
        rows=_rows(found.items),
        mutes=_mutes(),
        successors=successors(entries),
        problems=[(each, EntryFile.at(catalog.workspace, each.file)) for each in problems[:_ROWS]],
        problem_count=len(problems),
    )


@pages.get("/entries/<path:id>")
def show(id: str) -> Response:
    if is_private(id):
        return redirect(address_of(id))
    catalog, entries, entry = site_catalog(), site_entries(), entry_named(id)
    if entry is None:
        abort(404, f"There is no entry {id}.")
    (row,) = _rows([entry])
    history, notes = _history(entry)
    is_alone = not any(each.file == entry.file and each.id != id for each in entries)
    text, digest, fixed = _source(entry)
    body = entry.body
    return page(
        "entry",
        row=row,
        mutes=_mutes(),
        history=history,
        notes=notes,
        has_files=bool(subjects(entry)),
        stale=Freshness(catalog.workspace).note(entry),
        yaml=text if text and is_alone else to_yaml(body),
        digest=digest,
        fixed=fixed,
        supersedes=superseded_ids(entry.origin, body) if isinstance(body, Memory) else [],
        successors=successors(entries).get(id, []),
    )


@pages.get("/entry")
def show_by_query() -> Response:
    return show(typed("id"))


def _rows(entries: Sequence[Entry[Body]]) -> list[Listed]:
    rows, is_withheld = listed(site_catalog(), entries), withheld_test(site_catalog())
    return [replace(row, in_force=False) if is_withheld(row.entry) else row for row in rows]


def _mutes() -> dict[str, float]:
    return Sessions(site_journal(), site_catalog().workspace.key).mutes()


def _problems(entries: Sequence[Entry[Body]]) -> list[Problem]:
    """Return the problems that keep something on file from being an entry."""
    catalog = site_catalog()
    # `catalog.problems()` would look at every file again.
    compiled = (*catalog.rulebook().problems, *catalog.memories.problems())
    errors = [problem for problem in compiled if problem.severity == "error"]
    twins = duplicate_ids(entry for entry in entries if not entry.base and entry.via != "head")
    return list(dict.fromkeys([*errors, *twins, *unread_files(catalog.workspace)]))


def _history(entry: Entry[Body]) -> tuple[list[EntryCommit], list[str]]:
    """Return the entry's commits and the notes on them, or else why git cannot tell."""
    try:
        story = why(site_catalog(), entry)
    except ElfError as error:
        return [], [f"It has no history here. {error}"]
    return story.history, story.notes


def _source(entry: Entry[Body]) -> tuple[str, str, str]:
    """Return the text and digest of the entry's file, or else why it cannot be changed here."""
    try:
        return *EntryFile.of(site_catalog().workspace, entry).read(), ""
    except ElfError as error:
        return "", "", str(error)
