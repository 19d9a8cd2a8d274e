"""Add, edit and remove entries. A refusal gives the form back with what was typed."""

from typing import Any

from flask import Blueprint, abort, redirect, request
from werkzeug.wrappers import Response

from elf.compiler.entry_file import ChangedError, EntryFile
from elf.compiler.writer import remove_entry
from elf.model.entries import GLOBAL, PROJECT, Kind
from elf.model.errors import ElfError
from elf.model.rulebook import Parsed
from elf.review.editing import RefusedError, as_yaml, cautions, create, save
from elf.review.removal import HELD, is_held
from elf.web.forms import reopen, typed
from elf.web.links import address_of
from elf.web.site import go_to, page, site_catalog, tell

pages = Blueprint("editor", __name__)


@pages.route("/new/<kind>", methods=["GET", "POST"])
def new(kind: str) -> Response:
    if kind not in list(Kind):
        abort(404, f"There is no kind of entry called {kind}.")
    origin = GLOBAL if typed("scope") == GLOBAL else PROJECT
    text, name = typed("yaml"), typed("name")
    form: dict[str, Any] = {"kind": Kind(kind), "name": name, "scope": origin}
    if request.method != "POST":
        return page("new", text=text, **form)
    if typed("switch"):
        return reopen()
    text = as_yaml(text)
    try:
        return _saved(create(site_catalog(), Kind(kind), text, name=name, origin=origin))
    except (ElfError, OSError) as error:
        return page("new", 422, text=text, **form, **_refusal(error))


@pages.route("/edit", methods=["GET", "POST"])
def edit() -> Response:
    file = _file()
    on_disk, digest = file.read()
    if request.method != "POST":
        if not digest:
            abort(404, f"There is no file {file.shown}.")
        return page("edit", file=file, text=on_disk, digest=digest, parsed=file.parse())
    text, opened = typed("yaml"), typed("digest")
    try:
        return _saved(save(site_catalog(), file, text, digest=opened), typed("id"))
    except ChangedError as error:
        # The person now sees both versions, so saving again is a decision.
        form = {"file": file, "text": text, "digest": digest, "on_disk": on_disk}
        return page("edit", 409, **form, **_refusal(error))
    except (ElfError, OSError) as error:
        return page("edit", 422, file=file, text=text, digest=opened, **_refusal(error))


@pages.post("/remove")
def remove() -> Response:
    """Remove an entry by its `id`, or a broken `file`."""
    catalog = site_catalog()
    entry = catalog.find(typed("id")) if typed("id") else None
    file = EntryFile.of(catalog.workspace, entry) if entry else _file()
    file.require_unchanged(typed("digest"))
    if entry:
        remove_entry(catalog.workspace, entry)
    else:
        file.delete()
    id = (entry or file).id
    tell(f"Removed {id}.")
    if is_held(catalog, id):
        tell(HELD, "warn")
    return go_to("entries.index")


def _file() -> EntryFile:
    file = EntryFile.at(site_catalog().workspace, typed("file"))
    return file or abort(404, "That is not the file of an entry.")


def _saved(saved: Parsed, opened: str = "") -> Response:
    entry = next((entry for entry in saved.entries if entry.id == opened), saved.entries[0])
    tell(f"Saved {entry.file}.")
    for caution in cautions(site_catalog(), entry):
        tell(caution, "warn")
    return redirect(address_of(entry.id), 303)


def _refusal(error: Exception) -> dict[str, Any]:
    return {"problems": error.problems} if isinstance(error, RefusedError) else {"error": error}
