"""Drafts that wait for a verdict, and the private learnings behind them."""

from contextlib import suppress

from flask import Blueprint, abort, request
from werkzeug.wrappers import Response

from elf.learning.drafts.queue import Draft
from elf.learning.library import Library
from elf.model.errors import ElfError, UsageError
from elf.model.learnings import KINDS, Learning
from elf.review.accept import Review
from elf.review.editing import cautions
from elf.syntax.yaml.writer import to_yaml
from elf.web.forms import typed
from elf.web.links import is_private
from elf.web.paging import needed, paged
from elf.web.site import go_to, page, site_catalog, site_journal, tell

pages = Blueprint("review", __name__)

_DRAFTS = 10
_LEARNINGS = 20


@pages.get("/review")
def drafts() -> Response:
    return page("drafts", drafts=paged(_review().drafts(site_catalog()), _DRAFTS))


@pages.get("/review/rejected")
def rejected() -> Response:
    return page("rejected", drafts=paged(_review().rejected(), _DRAFTS))


@pages.post("/review/<id>/accept")
def accept(id: str) -> Response:
    draft = _draft(id)
    try:
        return _accept(draft)
    except UsageError as error:  # it clashes with another entry, which an edit may mend
        text = to_yaml(draft.body)
        return page("draft", 422, id=id, evidence=draft.evidence, text=text, error=error)


@pages.route("/review/<id>/edit", methods=["GET", "POST"])
def edit(id: str) -> Response:
    if request.method != "POST":
        draft = _draft(id)
        return page("draft", id=id, evidence=draft.evidence, text=to_yaml(draft.body))
    evidence: tuple[str, ...] = ()
    try:
        draft = _review().find(id)
        evidence = draft.evidence
        return _accept(draft, typed("yaml"))
    except (ElfError, OSError) as error:
        return page("draft", 422, id=id, evidence=evidence, text=typed("yaml"), error=error)


@pages.post("/review/<id>/reject")
def reject(id: str) -> Response:
    _review().reject(_draft(id))
    tell("Rejected. It will not be offered again, unless you restore it under Rejected.")
    return go_to(".drafts")


@pages.post("/review/<id>/restore")
def restore(id: str) -> Response:
    _review().restore(id)
    tell("Restored. It waits for review again.")
    return go_to(".drafts")


@pages.get("/learnings")
def learnings() -> Response:
    search, limit = typed("search").strip(), needed(_LEARNINGS)
    found = _search(search, limit) if search else _library().recent(KINDS, limit)
    return page("learnings", search=search, learnings=paged(found, _LEARNINGS))


@pages.post("/learnings/forget")
def forget() -> Response:
    erased = _library().forget([typed("id")])
    tell(f"Erased {', '.join(learning.id for learning in erased)}.")
    return go_to(".learnings", search=typed("search") or None)


def _accept(draft: Draft, edited: str | None = None) -> Response:
    entry = _review().accept(draft, edited)
    warnings = cautions(site_catalog(), entry)
    standing = "" if warnings else " It is in force for you; `elf propose` shares it."
    tell(f"Wrote {entry.file}.{standing}")
    for warning in warnings:
        tell(warning, "warn")
    return go_to(".drafts")


def _search(query: str, limit: int) -> list[Learning]:
    """Return the learning that has `query` as its id, or else those that match its words."""
    with suppress(ElfError):
        return [_library().find(query)]
    return [] if is_private(query) else _library().search(query, limit)


def _draft(id: str) -> Draft:
    try:
        return _review().find(id)
    except ElfError as error:
        abort(404, str(error))


def _review() -> Review:
    return Review(site_catalog().workspace, site_journal())


def _library() -> Library:
    settings = site_catalog().rulebook().settings
    return Library(site_catalog().workspace, site_journal(), settings)
