"""The options that the shim relays. OpenCode does not say which file it read them from.

It reads them once, at its start, so they may repeat what the project's opencode.json said before
an edit. To know those as the project's even after the engine restarts, a digest of every option
that has been seen in that file is kept beside the cache.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from elf.settings.layers import PERSONAL, Layer, setting_name
from elf.store.cache import cache_folder, digest
from elf.syntax.yaml.document import Document
from elf.workspace.files import private_file
from elf.workspace.project import Workspace


class RelayedOptions:
    def __init__(self, workspace: Workspace) -> None:
        self._record = cache_folder(workspace) / "options-seen"

    def layers(
        self, relayed: Document, project: Iterable[Document], own: Iterable[Document]
    ) -> list[Layer]:
        """The person's part of `relayed`, then the project's, less what merely repeats a file.

        `project` and `own` are the options in the project's and the person's opencode.json.
        """
        of_project = self._remembered(set(_digests(project)))
        repeats = of_project | set(_digests(own))
        parts: dict[bool, dict[str, Document]] = {False: {}, True: {}}
        for name, part in _options(relayed):
            if digest(name, part.data) not in repeats:
                # Personal settings could come from a project's file that ELF does not read.
                parts[name in PERSONAL or digest(name) in of_project][name] = part
        return [
            Layer(is_project).read(replace(relayed, content=content), is_options=True)
            for is_project, content in parts.items()
        ]

    def _remembered(self, digests: set[str]) -> set[str]:
        earlier: set[str] = set()
        with suppress(OSError):
            earlier = set(self._record.read_text(encoding="ascii", errors="replace").split())
        if new := digests - earlier:
            with suppress(OSError), private_file(self._record).open("a", encoding="ascii") as file:
                file.write("".join(f"{each}\n" for each in new))
        return earlier | digests


def _options(document: Document) -> Iterator[tuple[str, Document]]:
    if isinstance(document.content, dict):
        for written, part in document.content.items():
            yield setting_name(written) or written, part


def _digests(documents: Iterable[Document]) -> Iterator[str]:
    """Of each option's name, and of its name and value."""
    for document in documents:
        for name, part in _options(document):
            yield from (digest(name), digest(name, part.data))
