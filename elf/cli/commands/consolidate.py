from contextlib import closing

import click

from elf.cli.journal import pass_journal, settings_of
from elf.cli.options import count_option, json_option
from elf.cli.output import print_json, say, warn
from elf.learning.consolidation.job import Consolidation
from elf.learning.consolidation.llm import ask, configured
from elf.learning.library import to_json
from elf.runtime.rendering import Renderer
from elf.store.journal import Journal
from elf.store.learnings import Learnings
from elf.workspace.project import Workspace


@click.command()
@count_option(
    "--limit", "The most requests to make, each for a session or part of one.", default=10
)
@json_option
@pass_journal
def command(workspace: Workspace, journal: Journal, limit: int, as_json: bool) -> None:
    """Have a language model distil observations into private memories.

    OpenCode's own model does this at each compaction. This command sends redacted observations to
    the endpoint in the `llm` setting of your global config.yaml:

    \b
    llm: {api: openai, url: "http://localhost:11434/v1", model: qwen3}

    \b
    Example:
      elf consolidate --limit 3
    """
    llm = configured(workspace, settings_of(workspace))
    with closing(Renderer(workspace, warn)) as renderer:
        results = Consolidation(Learnings(journal, workspace.key)).catch_up(
            lambda values: ask(llm, renderer.render("consolidation", **values)), limit
        )
    added = [memory for result in results for memory in result.added]
    reinforced = [memory for result in results for memory in result.reinforced]
    if as_json:
        memories = {"added": [*map(to_json, added)], "reinforced": [*map(to_json, reinforced)]}
        print_json({"requests": len(results), **memories})
    elif not results:
        say("There is nothing new to consolidate.")
    else:
        for memory in added:
            say(f"{memory.id}  {memory.text}")
        say(f"Memories added: {len(added)}. Met again: {len(reinforced)}.")
