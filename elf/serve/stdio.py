"""`elf serve`: one JSON object per line in, one per line out.

The reading thread answers guards and golden rules at once. A second thread answers the rest in
order, so that nothing urgent waits for recall, and does the engine's chores when all is quiet.
"""

import json
import os
import queue
import re
import sys
import threading
import time
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, BinaryIO

from elf.model.errors import UsageError
from elf.runtime.engine import Engine
from elf.runtime.events import kind_of
from elf.workspace.project import Workspace

MAX_LINE_BYTES = 32 << 20
_QUIET_SECONDS = 0.1
_EXCERPT = 4096
_ID = re.compile(rb'"id"\s*:\s*("(?:[^"\\]|\\.)*"|-?\d+)')


def serve(project: str | None, options: str | None) -> None:
    """Answer standard input until it ends."""
    engine = Engine(Workspace.find(project), _parse_options(options), resident=True)
    # Only replies may reach the host: whatever a library prints goes to standard error.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # On Windows, importing numpy blocks for as long as another thread is reading descriptor 0.
    requests = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    sys.setswitchinterval(0.0002)  # by default a guard would wait 5 ms after each system call
    with engine:
        Server(engine, replies).run(requests)


def _parse_options(text: str | None) -> Mapping[str, Any]:
    try:
        options = json.loads(text or "{}")
    except ValueError as error:
        raise UsageError(f"--options is not JSON: {error}.") from None
    if not isinstance(options, dict | None):
        raise UsageError("--options must be a JSON object.")
    return options or {}


class Server:
    def __init__(self, engine: Engine, replies: BinaryIO) -> None:
        self._engine = engine
        self._replies = replies
        self._writing = threading.Lock()
        self._waiting: queue.SimpleQueue[Mapping[str, Any] | None] = queue.SimpleQueue()
        self._last_request = time.monotonic()
        self._is_answering = False  # on the reading thread

    def run(self, requests: BinaryIO) -> None:
        worker = threading.Thread(target=self._work, daemon=True)
        worker.start()
        try:
            while line := requests.readline(MAX_LINE_BYTES):
                self._last_request = time.monotonic()
                if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
                    self._send(_refusal(line[:_EXCERPT] + _skip_rest(requests, line)))
                elif line.strip():
                    self._dispatch(line)
        finally:
            self._waiting.put(None)
            worker.join()

    def _dispatch(self, line: bytes) -> None:
        try:
            request = json.loads(line.removeprefix(BOM_UTF8).decode(errors="replace"))
        except (ValueError, RecursionError) as error:
            self._send({"id": _id_in(line), "error": f"The request is not JSON: {error}"})
            return
        if (kind := kind_of(request)) is None or kind.urgent:
            self._is_answering = True
            self._engine.respond(request, self._send)
            self._is_answering = False
        else:
            self._engine.announce(request)
            self._waiting.put(request)

    def _work(self) -> None:
        chores: Iterator[None] | None = self._engine.chores()
        while True:
            quiet_for = 0 if self._is_answering else time.monotonic() - self._last_request
            until_quiet = max(0, _QUIET_SECONDS - quiet_for)
            try:
                request = self._waiting.get(timeout=until_quiet if chores else None)
            except queue.Empty:
                if chores and until_quiet == 0 and next(chores, False) is False:
                    chores = None
                continue
            if request is None:
                return
            self._send(self._engine.handle(request, is_announced=True))
            if (kind := kind_of(request)) and kind.starts_chores:
                chores = self._engine.chores()

    def _send(self, reply: Mapping[str, Any]) -> None:
        line = json.dumps(reply).encode() + b"\n"
        with self._writing, suppress(OSError):  # the host has gone, and its input will end too
            self._replies.write(line)
            self._replies.flush()
        self._last_request = time.monotonic()


def _skip_rest(requests: BinaryIO, start: bytes) -> bytes:
    """Read to the end of the line, and return its last bytes."""
    tail = start[-_EXCERPT:]
    while not tail.endswith(b"\n") and (more := requests.readline(1 << 20)):
        tail = (tail + more)[-_EXCERPT:]
    return tail


def _refusal(excerpt: bytes) -> dict[str, Any]:
    message = f"ELF takes no request over {MAX_LINE_BYTES >> 20} MB."
    reply = {"id": _id_in(excerpt), "error": message}
    if b'"before_tool"' in excerpt:  # what cannot be checked does not run
        reply |= {"decision": "block", "reason": message}
    return reply


def _id_in(line: bytes) -> object:
    with suppress(ValueError):
        if found := _ID.search(line[: 2 * _EXCERPT]):
            return json.loads(found[1])
    return None
