"""The settings, as the rest of ELF sees them once every source has been read."""

from typing import Annotated, Literal

from elf.model.entries import RewriteMode
from elf.model.fields import OneOrMany, Strings, Validated
from elf.model.frozen import frozen

DEFAULT_MODEL = "minishlab/potion-base-8M"


def is_keywords_only(model: str) -> bool:
    """Return whether this value of the `model` setting turns the embedding model off."""
    return model.lower() in ("none", "")


@frozen(kw_only=True)
class Source(Validated):
    """Another repository whose entries apply here."""

    name: str
    """The prefix of its entries' ids."""
    url: str
    rev: str
    """The pinned revision."""
    path: str = ".opencode/elf"
    """The folder of that repository that holds the entries."""


@frozen(kw_only=True)
class Llm(Validated):
    """The endpoint that `elf consolidate` asks."""

    api: Literal["openai", "anthropic"] = "openai"
    url: str
    model: str
    key_env: str | None = None
    """The variable that holds the key. No other is ever read."""


@frozen(kw_only=True)
class Settings(Validated):
    """ELF's settings."""

    model: str = DEFAULT_MODEL
    """A hub id, a folder, or `none` for keywords only."""
    offline: bool = False
    """Never download."""
    limit: int = 3
    """Items per recall."""
    max_chars: int = 6000
    """The size of a block."""
    max_item_chars: int = 1200
    """The size of one item."""
    min_query_chars: int = 12
    """Shorter prompts recall nothing."""
    threshold: float | None = None
    """The score that recall needs. Calibrated when absent."""
    rerank: bool = True
    """Let a second, more exact model decide what is recalled."""
    path_tools: Strings = ("read", "edit", "write", "patch")
    """Tools whose files trigger path entries."""
    system: bool = True
    """Put golden rules in the system prompt."""
    recall: bool = True
    """Add memories and heuristics to prompts."""
    paths: bool = True
    """Add path entries to tool results."""
    compaction: bool = True
    """Remind the summariser of what was surfaced."""
    guard: bool = True
    """Enforce guards and rewrites."""
    own_work: Literal["save", "block"] = "save"
    """Whether the built-in guards let a session destroy its own work, once a copy is saved."""
    disposable: Strings = ()
    """Globs of more paths that may be deleted freely."""
    capture: bool = True
    """Record observations and learn from them, privately."""
    consolidate: bool = True
    """Have the model distil observations at compaction."""
    scopes: Annotated[tuple[Literal["project", "global"], ...], OneOrMany()] = ("project", "global")
    """Whose entries apply."""
    rewrite_mode: RewriteMode = "suggest"
    """For command rewrites that name no `mode`."""
    disable: Strings = ()
    """Ids that are out of force, built-in ones too."""
    retention_days: int = 60
    """How long private data is kept."""
    stale_days: int = 90
    """After this long without use, an entry is flagged."""
    observations_file: str | None = None
    """Personal: also append observations to this file, as JSONL."""
    llm: Llm | None = None
    """Personal: the endpoint for `elf consolidate`."""
    follow: str | None = None
    """An upstream branch whose merged entries apply here, such as origin/main."""
    sources: Annotated[tuple[Source, ...], OneOrMany()] = ()
    """Other repositories whose entries apply here."""

    def disables(self, id: str) -> bool:
        return id.casefold() in map(str.casefold, self.disable)


@frozen(kw_only=True)
class Configuration:
    """The settings, and two variants that stop a project or an edit from weakening guards."""

    settings: Settings
    personal: Settings  # without anything that the project's files say
    committed: Settings  # with the project's files as HEAD has them
