"""The list of entries, and one entry with its history."""

from flask import Blueprint, Response, abort

from elf.compiler.entry_file import EntryFile
from elf.compiler.freshness import Freshness, subjects
from elf.model.entries import BUILTIN, GLOBAL, PROJECT, Body, Entry, Kind, Memory, superseded_ids
from elf.model.errors import ElfError
from elf.review.listing import listed, selected, successors
from elf.review.why import why
from elf.syntax.yaml.writer import to_yaml
from elf.web.paging import paged
from elf.web.site import page, site_catalog, typed

pages = Blueprint("entries", __name__)

_ROWS = 30


@pages.get("/entries")
def index() -> Response:
    catalog = site_catalog()
    entries = catalog.entries()
    filters = {name: typed(name) for name in ("search", "scope", "tag")}
    kind = next((kind for kind in Kind if kind == typed("kind")), None)
    found = paged(selected(entries, kind=kind, **filters), _ROWS)
    # `catalog.problems()` would look at every file a second time.
    known = (*catalog.rulebook().problems, *catalog.memories.problems())
    problems = [problem for problem in dict.fromkeys(known) if problem.severity == "error"]
    return page(
        "entries",
        filters={**filters, "kind": kind},
        scopes=dict.fromkeys([PROJECT, GLOBAL, BUILTIN, *(entry.origin for entry in entries)]),
        tags=sorted({tag.casefold() for entry in entries for tag in entry.body.tags}),
        found=found,
        rows=listed(catalog, found.items),
        successors=successors(entries),
        problems=[(each, EntryFile.at(catalog.workspace, each.file)) for each in problems[:_ROWS]],
        problem_count=len(problems),
    )


@pages.get("/entries/<path:id>")
def show(id: str) -> Response:
    catalog = site_catalog()
    entries = catalog.entries()
    entry = next((entry for entry in entries if entry.id == id), None)
    if entry is None:
        abort(404, f"There is no entry {id}.")
    (row,) = listed(catalog, [entry])
    is_alone = not any(each.file == entry.file and each.id != id for each in entries)
    text, digest, fixed = _source(entry)
    body = entry.body
    return page(
        "entry",
        row=row,
        story=why(catalog, entry),
        has_files=bool(subjects(entry)),
        stale=Freshness(catalog.workspace).note(entry),
        yaml=text if text and is_alone else to_yaml(body),
        digest=digest,
        fixed=fixed,
        supersedes=superseded_ids(entry.origin, body) if isinstance(body, Memory) else [],
        successors=successors(entries).get(id, []),
    )


def _source(entry: Entry[Body]) -> tuple[str, str, str]:
    """Return the text and digest of the entry's file, or else why it cannot be changed here."""
    try:
        return *EntryFile.of(site_catalog().workspace, entry).read(), ""
    except ElfError as error:
        return "", "", str(error)
