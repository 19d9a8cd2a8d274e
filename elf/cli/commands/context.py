import click

from elf.cli.host_option import host_option
from elf.cli.options import json_option, pass_workspace
from elf.cli.output import print_json, print_table, progress_bar, say, warn
from elf.runtime.outcome import described
from elf.runtime.preview import Previewer, PromptPreview
from elf.workspace.project import Workspace


@click.command()
@click.argument("prompt", nargs=-1, required=True)
@host_option
@json_option
@pass_workspace
def command(workspace: Workspace, prompt: tuple[str, ...], host: str, as_json: bool) -> None:
    """Show what the agent would be told for a prompt, and why.

    \b
    Example:
      elf context "why is the shipping label rejected?"
    """
    with Previewer(workspace) as previewer, progress_bar("Compiling") as progress:
        preview = previewer.prompt(" ".join(prompt), host, progress)
        notices = previewer.take_notices()
    if as_json:
        print_json({**_as_data(preview), "notices": notices})
        return
    for notice in notices:
        warn(notice)
    _show(preview)


def _as_data(preview: PromptPreview) -> dict[str, object]:
    return {
        "context": preview.context.text,
        "chars": len(preview.context.text),
        "items": [{**described(item), "reason": item.reason} for item in preview.context.items],
        "system": preview.rules.text,
        "system_chars": len(preview.rules.text),
        "threshold": preview.threshold,
        "passed_over": preview.passed_over,
        "model": preview.model,
    }


def _show(preview: PromptPreview) -> None:
    for heading, context in (
        ("In the system prompt", preview.rules),
        ("With this prompt", preview.context),
    ):
        size = f"{len(context.text):,} characters" if context.text else "nothing"
        say(f"{heading}: {size}", bold=True)
        say(f"{context.text}\n" if context.text else "")
    if items := preview.context.items:
        print_table(
            ("Injected", "Why", "Match", "Score"),
            (
                (item.id, item.reason, item.match or "", f"{item.score:.2f}" if item.score else "")
                for item in items
            ),
        )
    if preview.threshold is not None:
        nearest = preview.passed_over[:1]
        miss = "".join(f" The nearest miss scored {hit.score:.2f}." for hit in nearest)
        say(f"Recall needs a score of {preview.threshold:.2f}.{miss}", dim=True)
    say(preview.model, dim=True)
