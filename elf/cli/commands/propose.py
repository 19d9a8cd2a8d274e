import shlex

import click

from elf.cli.options import json_option, pass_workspace, timeout_option
from elf.cli.output import print_json, say, warn
from elf.review.propose import Proposed, propose
from elf.workspace.project import Workspace


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("-m", "--message", help="The commit message. By default, it describes the change.")
@click.option("--branch", metavar="NAME", help="The new branch. By default, named for the change.")
@click.option("--push", is_flag=True, help="Push the branch. Alone, it retries a failed push.")
@click.option("--keep", is_flag=True, help="Leave the files in the work tree too.")
@timeout_option
@json_option
@pass_workspace
def command(
    workspace: Workspace,
    ids: tuple[str, ...],
    message: str | None,
    branch: str | None,
    push: bool,
    keep: bool,
    timeout: float,
    as_json: bool,
) -> None:
    """Commit the changes in .opencode/elf to a branch, for review.

    The branch starts from the default branch. HEAD and your other work, staged or not, stay as
    they are. The files move to the branch, so that they cannot stop your next pull, and stay in
    force for you until they arrive by a merge or you delete the branch. With ids, only the files
    of those entries are proposed.

    \b
    Examples:
      elf propose --push
      elf propose guards/no-deploy -m "Deploy only through CI"
    """
    proposed = propose(
        workspace, branch, ids=ids, message=message, push=push, keep=keep, timeout=timeout
    )
    if as_json:
        print_json(proposed)
        return
    say(f"Committed to {proposed.branch} ({proposed.commit[:10]}); commit hooks did not run:")
    for file in proposed.files:
        say(f"  {file}")
    if keep:
        say("The files are still in your work tree, where they will stop a pull of the merge.")
    else:
        say("Entries stay in force for you, as pending, until the branch is merged or deleted.")
    for note in proposed.notes:
        warn(note)
    _say_what_is_next(proposed)


def _say_what_is_next(proposed: Proposed) -> None:
    branch = shlex.quote(proposed.branch)
    if proposed.remote is None:
        say(f"\nThere is no remote for a pull request. On {proposed.base}, run: git merge {branch}")
        return
    if proposed.pushed:
        say(f"\nPushed to {proposed.remote}.")
    else:
        say(f"\nPush it: git push {shlex.quote(proposed.remote)} {branch}")
    where = f": {proposed.url}" if proposed.url else "."
    say(f"Open a pull request from {proposed.branch} into {proposed.base}{where}")
