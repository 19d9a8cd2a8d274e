"""Find the address of the page that shows an entry or a private learning."""

from flask import url_for

from elf.model.entries import PRIVATE
from elf.store.learnings import Learnings
from elf.web.site import entry_named, site_catalog, site_journal


def is_private(id: str) -> bool:
    return id.startswith(f"{PRIVATE}:")


def address_of(id: str) -> str:
    if is_private(id):
        return url_for("review.learnings", search=id)
    if {".", ".."} & set(id.split("/")):  # which a browser would resolve in a path
        return url_for("entries.show_by_query", id=id)
    return url_for("entries.show", id=id)


def exists(id: str) -> bool:
    """Return whether an id still names something. The journal outlives what it mentions."""
    if is_private(id):
        return bool(Learnings(site_journal(), site_catalog().workspace.key).get([id]))
    return entry_named(id) is not None
