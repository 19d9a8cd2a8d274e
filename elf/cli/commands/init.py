import click

from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, progress_bar, say
from elf.cli.setup_output import changes_as_json, print_changes
from elf.hosts.table import DEFAULT_HOST, HOSTS
from elf.setup.first_steps import fetch_model, next_steps, other_hosts, setup_warnings
from elf.setup.install import default_hosts, install
from elf.workspace.project import Workspace


@click.command()
@click.option(
    "--host",
    "named",
    type=click.Choice(HOSTS),
    multiple=True,
    help=f"The agent; may be repeated. Default: {DEFAULT_HOST}, and any that is already set up.",
)
@click.option("--global", "is_global", is_flag=True, help="For all of your projects, and only you.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@json_option
@pass_workspace
def command(
    workspace: Workspace, named: tuple[str, ...], is_global: bool, dry_run: bool, as_json: bool
) -> None:
    """Connect ELF to a coding agent, and fetch the model.

    Existing files keep their comments, plugins and hooks. Run it again at any time: after an
    upgrade it refreshes OpenCode's shim and the other hosts' hooks.

    \b
    Examples:
      elf init
      elf init --host claude --host codex --host gemini
    """
    hosts = named or default_hosts(workspace, is_global=is_global)
    changes = install(workspace, hosts, is_global=is_global, dry_run=dry_run)
    if not as_json:
        print_changes(workspace, changes, dry_run)
        if not changes:
            say("ELF is already set up.")
    diagnoses = list(setup_warnings(workspace, hosts, is_global=is_global))
    steps: list[str] = []
    if not dry_run:
        with progress_bar("Fetching the model") as progress:
            diagnoses.append(fetch_model(workspace, progress))
        steps += () if named or is_global else other_hosts(workspace)
        steps += next_steps(workspace, hosts, is_global=is_global)
    if as_json:
        made = changes_as_json(workspace, changes)
        print_json({"changes": made, "findings": diagnoses, "next": steps})
        return
    for diagnosis in diagnoses:
        text = f"{diagnosis.message} {diagnosis.suggestion}".rstrip()
        say(text, fg=None if diagnosis.status == "ok" else "yellow")
    for step in steps:
        say(step)
