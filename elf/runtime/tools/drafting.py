"""The `draft` mode: check an entry that the agent wrote, and queue it for a person to review."""

import re

from elf.compiler.catalog import Catalog
from elf.model.entries import Kind, Memory
from elf.model.errors import UsageError
from elf.recall.cues import CUE_REQUEST
from elf.review.accept import Review
from elf.runtime.notices import Notices
from elf.runtime.tools.arguments import ToolArguments, one_of
from elf.runtime.tools.enforcing import tried_on_history
from elf.runtime.tools.unmatched import unmatched_note
from elf.store.journal import Journal

_FENCED = r"(?s)\s*(`{3,})(?:ya?ml)?\n(.*)\n\1\s*"


def draft(args: ToolArguments, catalog: Catalog, journal: Journal, notices: Notices) -> str:
    kind, text = one_of(args.get("kind"), Kind, "`kind`"), args.text("yaml")
    if fenced := re.fullmatch(_FENCED, text):
        text = fenced[2]
    review = Review(catalog.workspace, journal)
    try:
        entry = review.checked(kind, text, catalog)
    except UsageError as error:
        raise UsageError(f"Nothing was drafted. Mend this, and try again.\n{error}") from None
    rates = tried_on_history(entry, catalog.workspace, journal)
    id = review.offer(entry.body, ["Drafted by the agent.", *rates], catalog)
    notices.add(f"The agent drafted a {kind} for the team ({id}). `elf review` shows it.")
    answer = f"Drafted as {id}. It is not in force until the user accepts it with `elf review`."
    answer += "".join(f"\n{line}" for line in rates)
    answer += unmatched_note(catalog.workspace, entry)
    if isinstance(entry.body, Memory) and not entry.body.cues:
        return f"{answer} It has no `cues`. {CUE_REQUEST} Then send the draft again."
    return answer
