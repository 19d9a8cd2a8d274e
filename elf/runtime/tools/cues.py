"""The `cues` mode: list the memories that lack cues, and store those that the agent writes."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from elf.compiler.catalog import Catalog
from elf.learning.learner import Learner
from elf.model.entries import PRIVATE
from elf.model.errors import ElfError, UsageError
from elf.model.text import encodable
from elf.privacy.redaction import is_wholly_private, redact
from elf.recall.cues import CUE_REQUEST
from elf.review.cues import add_cues, lacking_cues
from elf.runtime.context import compose, item_of
from elf.runtime.notices import Notices
from elf.runtime.rendering import Renderer
from elf.runtime.snapshot import Snapshot
from elf.runtime.tools.arguments import HIGHEST_LIMIT, ToolArguments
from elf.store.database import StoreError

_BATCH = 20
_MOST_CUES, _LONGEST_CUE = 10, 200
_FORM = '`cues`, a mapping of each id to its list, as in {"memories/a": ["…", "…", "…"]}'


def list_uncued(
    args: ToolArguments, now: Snapshot, catalog: Catalog, learner: Learner, renderer: Renderer
) -> str:
    """Return a batch of the memories that lack cues, and how to write them."""
    shared = [item_of(entry) for entry in lacking_cues(catalog)]
    items = [item for item in (*shared, *learner.uncued(HIGHEST_LIMIT)) if item.id not in now.muted]
    if not items:
        return "Every memory has cues."
    shown = compose(renderer, "results", items[: args.limit(_BATCH)], now.settings)
    return (
        f"{shown.text}\nThese are {len(shown.items)} of the {len(items)} memories that lack cues. "
        f"For each: {CUE_REQUEST}\nThen call this mode with {_FORM}."
    )


def store_cues(args: ToolArguments, catalog: Catalog, learner: Learner, notices: Notices) -> str:
    """Store each memory's cues. A mistake about one memory costs only that one."""
    stored, faults, files = 0, [], set()
    for id, given in _mapping(args["cues"]).items():
        try:
            cues = _cleaned(given)
            if not id.startswith(f"{PRIVATE}:"):
                entry = catalog.find(id)
                add_cues(catalog.workspace, entry, cues)
                files.add(entry.file)
            elif not learner.add_cues(id, cues):
                raise ElfError("There is no such private memory.")
            stored += 1
        except StoreError:
            raise
        except (ElfError, OSError) as error:
            faults.append(f"Error: {id} got no cues. {error}")
    lines = [f"Stored cues for {stored} of {stored + len(faults)}.", *faults]
    if files:
        notices.add("The agent added cues to memories' files. The edits are not committed.")
        lines.append("The edited files are left uncommitted, for the user to review.")
    return "\n".join([*lines, "Call this mode with no `cues` to see which still lack them."])


def _mapping(given: object) -> Mapping[str, object]:
    if isinstance(given, str):  # some language models send an object as text
        with suppress(ValueError):
            given = json.loads(given)
    if not isinstance(given, Mapping):
        raise UsageError(f"This mode takes {_FORM}.")
    return given


def _cleaned(given: object) -> list[str]:
    texts: list[Any] = given if isinstance(given, list) else [given]
    if not all(isinstance(text, str) for text in texts):
        raise UsageError("Its cues must be a list of texts.")
    public = (redact(encodable(text)) for text in texts if not is_wholly_private(text))
    cues = [cue for text in public if (cue := " ".join(text.split()))]
    if not 0 < len(cues) <= _MOST_CUES or max(map(len, cues)) > _LONGEST_CUE:
        raise UsageError(f"Give 1 to {_MOST_CUES} cues, of at most {_LONGEST_CUE} characters each.")
    return cues
