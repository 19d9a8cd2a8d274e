import sys
import textwrap

import click

from elf.cli.journal import pass_journal
from elf.cli.options import json_option
from elf.cli.output import print_json, say, warn
from elf.compiler.catalog import Catalog
from elf.learning.drafts.queue import Draft
from elf.model.entries import Body, Entry
from elf.model.errors import UsageError
from elf.review.accept import Review, draft_json
from elf.review.editing import cautions
from elf.store.journal import Journal
from elf.syntax.yaml.writer import to_yaml
from elf.workspace.project import Workspace


@click.command()
@click.option("--accept", metavar="ID", multiple=True, help="Write this draft as a YAML file.")
@click.option("--reject", metavar="ID", multiple=True, help="Stop offering this lesson.")
@click.option("--rejected", is_flag=True, help="List the drafts that were rejected.")
@click.option("--restore", metavar="ID", multiple=True, help="Undo a rejection.")
@json_option
@pass_journal
def command(
    workspace: Workspace,
    journal: Journal,
    accept: tuple[str, ...],
    reject: tuple[str, ...],
    rejected: bool,
    restore: tuple[str, ...],
    as_json: bool,
) -> None:
    """Accept or reject the entries that ELF has drafted.

    On a terminal it asks about each draft. The agent may list drafts, but not accept them.

    \b
    Examples:
      elf review
      elf review --accept rewrite-5d41402a
    """
    review = Review(workspace, journal)
    if restore and (accept or reject):
        raise UsageError("--restore cannot be combined with --accept or --reject.")
    if accept or reject:
        _decide(workspace, review, accept, reject, as_json)
        return
    if restore:
        _restore(review, restore, as_json)
        return
    drafts = review.rejected() if rejected else review.drafts()
    if as_json:
        print_json([draft_json(draft) for draft in drafts])
    elif rejected:
        ending = "`elf review --restore ID` undoes a rejection." if drafts else "None was rejected."
        _list(drafts, ending)
    elif not drafts:
        say("No drafts. They come from the agent, repeated fixes, corrections and memories.")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        for draft in drafts:
            _show(draft)
            if not _ask(workspace, review, draft):
                break
    else:
        _list(drafts, "Decide with `elf review --accept ID` or `elf review --reject ID`.")


def _decide(
    workspace: Workspace,
    review: Review,
    accept: tuple[str, ...],
    reject: tuple[str, ...],
    as_json: bool,
) -> None:
    if both := set(accept) & set(reject):
        raise UsageError(f"{both.pop()} cannot be both accepted and rejected.")
    drafts = {id: review.find(id) for id in (*accept, *reject)}  # a wrong id changes nothing
    accepted = []
    for id in dict.fromkeys(accept):
        entry = review.accept(drafts[id])
        accepted.append({"draft": id, "id": entry.id, "file": entry.file})
        if not as_json:  # at once, since the next draft may be refused
            _say_accepted(workspace, entry)
    for id in reject:
        review.reject(drafts[id])
    if as_json:
        print_json({"accepted": accepted, "rejected": reject})
        return
    for id in reject:
        say(f"Rejected {id}. `elf review --restore {id}` undoes that.")


def _restore(review: Review, ids: tuple[str, ...], as_json: bool) -> None:
    for id in dict.fromkeys(ids):
        review.restore(id)
        if not as_json:
            say(f"Restored {id}. It waits for review again.")
    if as_json:
        print_json({"restored": ids})


def _list(drafts: list[Draft], ending: str) -> None:
    for draft in drafts:
        _show(draft)
    say(ending)


def _show(draft: Draft) -> None:
    say(draft.id, bold=True)
    for evidence in draft.evidence:
        say(textwrap.indent(evidence, "  # "), dim=True)
    say(textwrap.indent(to_yaml(draft.body), "  "))


def _ask(workspace: Workspace, review: Review, draft: Draft) -> bool:
    """Ask about one draft, and return whether to go on to the next."""
    text = to_yaml(draft.body)
    while True:
        choices = click.Choice("aersq", case_sensitive=False)
        question = "[a]ccept, [e]dit and accept, [r]eject, [s]kip or [q]uit"
        answer = click.prompt(question, type=choices, default="s", show_choices=False)
        if answer == "r":
            review.reject(draft)
        if answer in "rsq":
            return bool(answer != "q")
        edited = click.edit(text, extension=".yaml") if answer == "e" else None
        if answer == "e" and edited is None:
            continue  # the editor was left without saving
        try:
            _say_accepted(workspace, review.accept(draft, edited))
            return True
        except UsageError as error:
            warn(str(error))
            text = edited or text  # the next edit goes on from this one


def _say_accepted(workspace: Workspace, entry: Entry[Body]) -> None:
    with Catalog(workspace) as catalog:
        warnings = cautions(catalog, entry)
    standing = "" if warnings else " It is in force for you; `elf propose` shares it."
    say(f"Wrote {entry.file}.{standing}", fg="green")
    for warning in warnings:
        warn(warning)
