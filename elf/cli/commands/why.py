import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, say
from elf.compiler.catalog import Catalog
from elf.review.why import why
from elf.workspace.project import Workspace


@click.command()
@click.argument("id")
@json_option
@pass_workspace
def command(workspace: Workspace, id: str, as_json: bool) -> None:
    """Show who added and changed an entry, when and why.

    \b
    Example:
      elf why guards/no-deploy
    """
    with Catalog(workspace) as catalog:
        story = why(catalog, catalog.find(id))
    if as_json:
        print_json(story)
        return
    say(f"{story.id}: {story.text}", bold=True)
    if story.why:
        say(f"Why: {story.why.strip()}")
    for note in story.notes:
        say(note)
    for each in story.history:
        keys = f" {', '.join(each.keys)}" if each.keys else ""
        keys += f" its section of {each.source}" if each.source else ""
        who = f"{each.author} <{each.email}>"
        say(f"\n{each.date[:10]}  {each.commit[:10]}  {who} {each.change}{keys}", fg="yellow")
        for line in each.message.splitlines():
            say(f"    {line}".rstrip())
