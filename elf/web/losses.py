"""Recent blocks with what was at stake, and the copies that can be restored."""

from flask import Blueprint
from werkzeug.wrappers import Response

from elf.losses.allowing import last_block
from elf.losses.copies import DAYS, Copies
from elf.losses.objections import listed
from elf.losses.restoring import restore
from elf.store.blocks import Blocks
from elf.web.paging import needed, paged
from elf.web.site import entry_named, go_to, page, site_catalog, site_journal, tell
from elf.workspace.paths import project_path

pages = Blueprint("losses", __name__)

_ROWS = 20


@pages.get("/blocks")
def blocks() -> Response:
    stored = Blocks(site_journal(), site_catalog().workspace.key)
    found = paged(stored.recent(needed(_ROWS)), _ROWS)
    return page("blocks", blocks=found, liftable=last_block(stored), entry_named=entry_named)


@pages.get("/copies")
def copies() -> Response:
    workspace = site_catalog().workspace
    found = paged(Copies(workspace).all(), _ROWS)
    files = {
        copy.id: [project_path(workspace.root, path) for path in copy.files] for copy in found.items
    }
    return page("copies", copies=found, files=files, days=DAYS)


@pages.post("/copies/<id>/restore")
def restore_copy(id: str) -> Response:
    workspace = site_catalog().workspace
    stored = Copies(workspace)
    files, refs, overwritten = restore(stored, stored.find(id))
    if files:
        tell(f"Restored {listed(files, workspace.root)}.")
    for ref in refs:
        tell(f"The commits are back, as {ref}.")
    if not (files or refs):
        tell("The files are already as they were in that copy.")
    if overwritten:
        tell(f"What was there instead is saved, as the copy {overwritten.id}.")
    return go_to(".copies")
