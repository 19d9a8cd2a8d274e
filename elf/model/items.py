"""The unit of text that is delivered to the agent."""

from typing import Literal

from elf.model.frozen import frozen

Match = Literal["semantic", "keyword", "hybrid"]


@frozen(kw_only=True)
class Item:
    """One thing to deliver, whatever it came from."""

    id: str
    kind: str  # an entry's kind, or "failure", "success", "correction", "fix" or "observation"
    origin: str
    text: str
    why: str = ""
    note: str = ""  # a caveat for its label, such as "its files are gone"
    reason: str = ""  # why it was chosen, for the person
    document: str = ""  # the imported file of which it is a piece
    repeats: bool = False  # delivered each time, and not once in a session
    score: float | None = None
    match: Match | None = None
