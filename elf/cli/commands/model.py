import click

from elf.cli.options import json_option, pass_workspace, project_option
from elf.cli.output import print_json, progress_bar, say
from elf.recall.models import pull_model
from elf.settings.resolution import resolve
from elf.workspace.project import Workspace


@click.group()
@project_option
def command() -> None:
    """Manage the embedding models that recall uses."""


@command.command()
@json_option
@pass_workspace
def pull(workspace: Workspace, as_json: bool) -> None:
    """Download the two models that recall uses, if they are missing.

    One model shortlists memories, and a second stage reranks them. The `model` setting chooses
    the first. If its default cannot be downloaded, a stand-in is built from all-MiniLM-L6-v2.

    \b
    Example:
      ELF_MODEL=minishlab/potion-retrieval-32M elf model pull
    """
    configuration, _problems = resolve(workspace, None, None)
    with progress_bar("Fetching the models") as progress:
        status = pull_model(workspace.home, configuration.settings, progress)
    if as_json:
        print_json(status)
        return
    say(status.note)
    if status.path:
        say(f"The model is in {status.path}")
    if status.reranker:
        say(f"The second stage is in {status.reranker}")
