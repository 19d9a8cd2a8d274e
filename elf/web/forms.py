"""Read what was typed, and make forms safe under a double click, a reload and Back.

Each form on the page has a random `once` field. A form that has it is always answered with a
redirect, so the browser's history holds no POST, and no address holds what was typed. That stays in
this process's memory, under a random key. A POST without `once` is answered directly.
"""

import secrets
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar, cast

from flask import Blueprint, abort, current_app, g, redirect, request
from werkzeug.wrappers import Response

from elf.web.site import Message, go_to, site

Key = TypeVar("Key")
Value = TypeVar("Value")

pages = Blueprint("forms", __name__)

_KEPT = 100  # of each sort


class _Answer(NamedTuple):
    location: str
    messages: list[Message]


@dataclass
class _Memory:
    answers: dict[int, _Answer] = field(default_factory=dict)  # by the hash of the submission
    fields: dict[str, dict[str, str]] = field(default_factory=dict)
    refusals: dict[str, tuple[bytes, int]] = field(default_factory=dict)


def typed(name: str) -> str:
    """Return a form field as it was typed. Browsers send its line breaks as CRLF."""
    kept = _memory().fields.get(request.args.get("form", ""), {})
    return request.values.get(name, kept.get(name, "")).replace("\r\n", "\n")


def is_from_page() -> bool:
    """Return whether this request submits one of the page's own forms."""
    return "submission" in g


def reopen() -> Response:
    """Redirect to this address, where `typed` gives the submitted fields again."""
    _keep(_memory().fields, key := new_key(), request.form.to_dict())
    return go_to(request.endpoint or "", **request.view_args or {}, form=key)


@pages.app_template_global()
def new_key() -> str:
    return secrets.token_hex(8)


@pages.before_app_request
def answer_repeat() -> Response | None:
    """Answer the second half of a double click as the first was answered, and do nothing."""
    if request.method != "POST" or "once" not in request.form:
        return None
    g.submission = hash((request.full_path, *request.form.items()))
    if answer := _memory().answers.get(g.submission):
        site().messages = list(answer.messages)
        return redirect(answer.location, 303)
    return None


@pages.after_app_request
def remember_answer(response: Response) -> Response:
    if not is_from_page():
        return response
    if response.location:
        _keep(_memory().answers, g.submission, _Answer(response.location, list(site().messages)))
        return response
    _keep(_memory().refusals, key := new_key(), (response.get_data(), response.status_code))
    return go_to("forms.refused", key=key)


@pages.get("/refused/<key>")
def refused(key: str) -> Response:
    html, status = _memory().refusals.get(key) or abort(404, "This page is no longer kept.")
    return Response(html, status, mimetype="text/html")


def _keep(kept: dict[Key, Value], key: Key, value: Value) -> None:
    kept[key] = value
    if len(kept) > _KEPT:
        del kept[next(iter(kept))]


def _memory() -> _Memory:
    return cast(_Memory, current_app.extensions.setdefault(__name__, _Memory()))
