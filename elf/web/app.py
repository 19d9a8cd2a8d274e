"""The Flask application, and the server that it runs in."""

import gc
import logging
import os
import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from flask import Flask, Response
from jinja2 import StrictUndefined
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from elf.learning.capture.log import local_time
from elf.model.entries import Kind
from elf.model.errors import ElfError, UsageError
from elf.model.progress import Progress
from elf.review.accept import Review
from elf.review.listing import listed
from elf.runtime.preview import Previewer
from elf.syntax.yaml.reader import MAX_FILE_BYTES
from elf.syntax.yaml.writer import to_yaml
from elf.web import editor, entries, forms, links, losses, overview, review, trial
from elf.web.access import ADDRESS, Access
from elf.web.site import Site, page

_MAX_REQUEST = 4 * MAX_FILE_BYTES  # a form spells a byte with up to three


class Listening(NamedTuple):
    url: str
    app: Flask
    previewer: Previewer
    run: Callable[[], None]  # until Ctrl-C

    def warm_up(self, progress: Progress) -> None:
        """Do now what the first pages would otherwise wait for."""
        catalog, jinja = self.previewer.catalog, self.app.jinja_env
        listed(catalog, catalog.entries(progress)[:1])  # reads HEAD
        Review(catalog.workspace, self.previewer.journal).drafts(catalog)
        for name in jinja.list_templates():
            jinja.get_template(name)
        gc.freeze()  # no later collection need walk a large store


def create_app(previewer: Previewer, access: Access) -> Flask:
    app = Flask(__name__, template_folder="pages")
    app.extensions["elf"] = Site(previewer)
    app.config.update(MAX_CONTENT_LENGTH=_MAX_REQUEST, MAX_FORM_MEMORY_SIZE=_MAX_REQUEST)
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(number="{:,}".format, yaml=to_yaml, local_time=local_time)
    app.jinja_env.globals.update(Kind=Kind, address_of=links.address_of, exists=links.exists)
    app.before_request(access.check)
    app.before_request(previewer.journal.reopen_if_replaced)
    app.after_request(access.seal)
    for expected in (HTTPException, ElfError, OSError):
        app.register_error_handler(expected, _explain)
    for module in (forms, overview, entries, editor, review, losses, trial):
        app.register_blueprint(module.pages)
    return app


@contextmanager
def listening(previewer: Previewer, port: int) -> Iterator[Listening]:
    """Take the port, or any free one for 0. Requests wait until `run` is called."""
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise ElfError(f"Cannot listen on port {port}: {reason}. Leave out --port.") from error
    # One worker, because `previewer` is not for sharing. So a queue is nothing to warn of.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with listener:
        access = Access(listener.getsockname()[1], secrets.token_urlsafe(32))
        app = create_app(previewer, access)
        server = create_server(
            app, sockets=[listener], threads=1, max_request_body_size=_MAX_REQUEST
        )
        yield Listening(access.url, app, previewer, server.run)


def _explain(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return page("error", error.code or 500, heading=error.name, reason=error.description)
    status = 400 if isinstance(error, UsageError) else 409 if isinstance(error, ElfError) else 500
    return page("error", status, heading="That did not work", reason=str(error))
