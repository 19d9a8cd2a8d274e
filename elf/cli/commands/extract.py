import click

from elf.cli.journal import pass_journal
from elf.cli.options import json_option
from elf.cli.output import print_json, say
from elf.learning.drafts.queue import offer_workflows
from elf.learning.reports.extract import extract
from elf.review.accept import Review
from elf.store.journal import Journal
from elf.store.learnings import Learnings
from elf.workspace.project import Workspace


@click.command()
@click.option("--all-projects", is_flag=True, help="Look at every project in your journal.")
@json_option
@pass_journal
def command(workspace: Workspace, journal: Journal, all_projects: bool, as_json: bool) -> None:
    """Show the workflows, commands and fixes that recur.

    This project's workflows also become drafts for `elf review`.

    \b
    Example:
      elf extract --all-projects
    """
    here = extract(workspace, journal)
    offer_workflows(Learnings(journal, workspace.key), here.workflows)
    found = extract(workspace, journal, all_projects=True) if all_projects else here
    if as_json:
        print_json(found)
        return
    sections = {
        "Workflows": [(each.count, " -> ".join(each.steps)) for each in found.workflows],
        "Commands": [(each.count, each.text) for each in found.commands],
        "Files changed": [(each.count, each.text) for each in found.files],
        "Fixes": [(each.count, each.text) for each in found.fixes],
        "Corrections": [(each.count, each.text) for each in found.corrections],
    }
    for title, rows in sections.items():
        if rows:
            say(title, bold=True)
        for count, text in rows:
            say(f"{count:5}x " + text.replace("\n", "\n       "))
    if not any(sections.values()):
        say("Nothing recurs yet.")
    if waiting := len(Review(workspace, journal).drafts()):
        say(f"Drafts waiting for `elf review`: {waiting}")
