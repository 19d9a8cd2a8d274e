"""Open the journal and the settings for the commands that need them."""

import functools
from collections.abc import Callable
from contextlib import closing
from typing import Any

from elf.cli.options import pass_workspace
from elf.cli.output import warn
from elf.compiler.catalog import Catalog
from elf.model.entries import Body, Entry
from elf.model.settings import Settings
from elf.store.database import retried_after_damage
from elf.store.opening import journal_of
from elf.workspace.project import Workspace


def pass_journal(function: Callable[..., None]) -> Callable[..., None]:
    """Add `--project`, and hand the command its workspace and the journal."""

    @pass_workspace
    @functools.wraps(function)
    def with_journal(workspace: Workspace, *args: Any, **kwargs: Any) -> None:
        with closing(journal_of(workspace)) as journal:
            try:
                retried_after_damage(function)(workspace, journal, *args, **kwargs)
            finally:
                for notice in journal.notices:
                    warn(notice)

    return with_journal


def settings_of(workspace: Workspace) -> Settings:
    with Catalog(workspace) as catalog:
        return catalog.rulebook().settings


def entries_in_force(workspace: Workspace) -> list[Entry[Body]]:
    with Catalog(workspace) as catalog:
        return [entry for entry in catalog.entries() if catalog.in_force(entry)]
