from collections.abc import Sequence

import click

from elf.cli.journal import pass_journal, settings_of
from elf.cli.options import count_option, json_option, project_option
from elf.cli.output import print_json, say
from elf.learning.capture.log import local_time
from elf.learning.library import Library, to_json
from elf.model.learnings import KINDS, Learning
from elf.review.accept import Review, draft_json
from elf.store.journal import Journal
from elf.syntax.yaml.writer import to_yaml
from elf.workspace.project import Workspace

_SHOWN = 20


@click.group()
@project_option
def command() -> None:
    """See, add to and erase what ELF has learned privately."""


@command.command("list")
@click.argument("kind", type=click.Choice(KINDS), required=False)
@count_option("--recent", f"Only the latest N. Default: {_SHOWN}, or all with --json.")
@json_option
@pass_journal
def list_(
    workspace: Workspace, journal: Journal, kind: str | None, recent: int | None, as_json: bool
) -> None:
    """List the learnings, newest first.

    A success is the fix of a failure.

    \b
    Example:
      elf learn list --recent 5 failure
    """
    limit = recent or (None if as_json else _SHOWN)
    found = _library(workspace, journal).recent([kind] if kind else KINDS, limit)
    _show(found, as_json, "Nothing has been learned in this project yet.")
    if not recent and len(found) == limit:
        say(f"These are the latest {limit}. --recent N shows more.", dim=True)


@command.command()
@click.argument("text")
@click.option("--exact", is_flag=True, help="Only those that hold TEXT exactly as written.")
@count_option("--limit", "The most to show.", default=10)
@json_option
@pass_journal
def query(
    workspace: Workspace, journal: Journal, text: str, exact: bool, limit: int, as_json: bool
) -> None:
    """Search the learnings.

    \b
    Example:
      elf learn query "connection refused"
    """
    _show(_library(workspace, journal).search(text, limit, exact=exact), as_json, "No match.")


@command.command()
@click.option("--original", required=True, help="What the agent did or said.")
@click.option("--corrected", required=True, help="What it should have.")
@click.option(
    "--correction-type",
    metavar="TYPE",
    default="other",
    show_default=True,
    help="A label, such as tool-preference, naming or workflow-step.",
)
@click.option("--context", default="", help="A sentence on when or why.")
@json_option
@pass_journal
def correction(
    workspace: Workspace,
    journal: Journal,
    original: str,
    corrected: str,
    correction_type: str,
    context: str,
    as_json: bool,
) -> None:
    """Record a correction. It is recalled from now on, and offered in `elf review`.

    \b
    Example:
      elf learn correction --original "npm install" --corrected "pnpm add"
    """
    learned = _library(workspace, journal).correct(original, corrected, correction_type, context)
    if as_json:
        print_json(to_json(learned))
    else:
        say(f"Recorded {learned.id}. `elf review` can make it a rule for the team.")


@command.command()
@click.argument("id")
@json_option
@pass_journal
def promote(workspace: Workspace, journal: Journal, id: str, as_json: bool) -> None:
    """Make a draft of a learning, for `elf review`.

    \b
    Example:
      elf learn promote private:memories/3f9a1c0b7d2e
    """
    draft = Review(workspace, journal).promote(_library(workspace, journal).find(id))
    if as_json:
        print_json(draft_json(draft))
    else:
        say(to_yaml(draft.body))
        say(f"Drafted. `elf review --accept {draft.id}` writes it for the team.")


@command.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@json_option
@pass_journal
def forget(workspace: Workspace, journal: Journal, ids: Sequence[str], as_json: bool) -> None:
    """Erase learnings for good.

    The observations and drafts that quote them go too. A failure and its fixes go together.

    \b
    Example:
      elf learn forget private:failures/3f9a1c0b7d2e
    """
    erased = [learning.id for learning in _library(workspace, journal).forget(ids)]
    if as_json:
        print_json({"forgotten": erased})
    else:
        say(f"Erased {', '.join(erased)}.")


def _library(workspace: Workspace, journal: Journal) -> Library:
    return Library(workspace, journal, settings_of(workspace))


def _show(learnings: Sequence[Learning], as_json: bool, if_none: str) -> None:
    if as_json:
        print_json([to_json(learning) for learning in learnings])
        return
    for each in learnings:
        facts = [each.kind, f"{each.count}x", local_time(each.last_at)[:10]]
        facts += [f"failed {each.failed}x"] if each.failed else []
        facts += [f"now {each.entry}"] if each.entry else []
        say(f"{each.id}  {', '.join(facts)}", bold=True)
        for line in each.text.splitlines():
            say(f"  {line}")
    if not learnings:
        say(if_none)
