"""What every page needs: the project's catalog and journal, the request's values, and rendering."""

from dataclasses import dataclass, field
from typing import Any, Literal, cast

from flask import Response, current_app, redirect, render_template, request, url_for
from werkzeug.wrappers import Response as Redirect

from elf.compiler.catalog import Catalog
from elf.runtime.preview import Previewer
from elf.store.journal import Journal

Tone = Literal["good", "warn"]


@dataclass
class Site:
    """The state of the page. One person uses it, through one thread, so it needs no locks."""

    previewer: Previewer
    messages: list[tuple[Tone, str]] = field(default_factory=list)  # for the next page


def site_previewer() -> Previewer:
    return _site().previewer


def site_catalog() -> Catalog:
    return site_previewer().catalog


def site_journal() -> Journal:
    return site_previewer().journal


def tell(text: str, tone: Tone = "good") -> None:
    _site().messages.append((tone, text))


def typed(name: str) -> str:
    """Return a form field as it was typed. Browsers send its line breaks as CRLF."""
    return request.values.get(name, "").replace("\r\n", "\n")


def page(template: str, status: int = 200, **values: Any) -> Response:
    site = _site()
    for notice in site.previewer.take_notices():
        tell(notice, "warn")
    messages, site.messages = site.messages, []
    project = site_catalog().workspace.root.name
    html = render_template(f"{template}.html", project=project, messages=messages, **values)
    return Response(html.encode(errors="replace"), status)


def go_to(endpoint: str, **values: Any) -> Redirect:
    """Redirect after a change, so that reloading the page does not repeat it."""
    return redirect(url_for(endpoint, **values), 303)


def _site() -> Site:
    return cast(Site, current_app.extensions["elf"])
