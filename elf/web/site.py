"""What every page needs: the project's catalog and journal, messages, and rendering."""

from dataclasses import dataclass, field
from typing import Any, Literal, cast

from flask import Response, current_app, g, redirect, render_template, url_for
from werkzeug.wrappers import Response as Redirect

from elf.compiler.catalog import Catalog
from elf.model.entries import Body, Entry
from elf.runtime.preview import Previewer
from elf.store.journal import Journal

Tone = Literal["good", "warn"]
Message = tuple[Tone, str]


@dataclass
class Site:
    """The state of the page. One person uses it, through one thread, so it needs no locks."""

    previewer: Previewer
    messages: list[Message] = field(default_factory=list)  # for the next page


def site() -> Site:
    return cast(Site, current_app.extensions["elf"])


def site_previewer() -> Previewer:
    return site().previewer


def site_catalog() -> Catalog:
    return site_previewer().catalog


def site_journal() -> Journal:
    return site_previewer().journal


def site_entries() -> list[Entry[Body]]:
    """Return the catalog's entries. The files are looked at only once in a request."""
    if "entries" not in g:
        g.entries = site_catalog().entries()
    return cast(list[Entry[Body]], g.entries)


def entry_named(id: str) -> Entry[Body] | None:
    if "entries_by_id" not in g:
        g.entries_by_id = {entry.id: entry for entry in reversed(site_entries())}
    return cast(Entry[Body] | None, g.entries_by_id.get(id))


def tell(text: str, tone: Tone = "good") -> None:
    site().messages.append((tone, text))


def page(template: str, status: int = 200, **values: Any) -> Response:
    for notice in site_previewer().take_notices():
        tell(notice, "warn")
    messages, site().messages = site().messages, []
    project = site_catalog().workspace.root.name
    html = render_template(f"{template}.html", project=project, messages=messages, **values)
    return Response(html.encode(errors="replace"), status)


def go_to(endpoint: str, **values: Any) -> Redirect:
    """Redirect after a change, so that reloading the page does not repeat it."""
    return redirect(url_for(endpoint, **values), 303)
