import click

from elf.cli.journal import pass_journal
from elf.cli.options import json_option
from elf.cli.output import print_json, say
from elf.losses.allowing import is_run_by, last_block
from elf.model.errors import ElfError
from elf.store.blocks import Blocks
from elf.store.journal import Journal
from elf.store.sessions import Sessions
from elf.store.turns import TurnStore
from elf.workspace.project import Workspace


@click.command()
@json_option
@pass_journal
def command(workspace: Workspace, journal: Journal, as_json: bool) -> None:
    """Let the call that was blocked last run once.

    The agent must send the same call again within an hour. ELF then saves a copy of what it
    destroys, where it can. Typing `elf allow` in the chat does the same. The agent may not run it.

    \b
    Example:
      elf allow
    """
    blocks = Blocks(journal, workspace.key)
    if (block := last_block(blocks)) is None:
        raise ElfError("There is no blocked call to allow in this project.")
    # Once the turn has ended, a shell that the host started is the person's, as with `!elf allow`.
    turn = TurnStore(journal, workspace.key).turn(block.session)
    hosts = (beat.host for beat in Sessions(journal, workspace.key).heartbeats())
    if not (turn and turn.has_ended) and is_run_by(hosts):
        raise ElfError(
            "Only the person may allow a call, and this is the agent's shell. "
            "Reply `elf allow` in the chat, or run it in a terminal of your own."
        )
    blocks.allow(block.id)
    journal.require_on_disk()
    if as_json:
        print_json(block._replace(state="allowed")._asdict())
        return
    say(f"Allowed once: {block.subject}", bold=True)
    say(block.at_stake or f"It was blocked by {', '.join(block.entries)}.")
    say("Tell the agent to try it again.")
