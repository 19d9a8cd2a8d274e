import click

from elf.cli.options import pass_workspace
from elf.workspace.project import Workspace


@click.command()
@pass_workspace
def command(workspace: Workspace) -> None:
    """Give an agent ELF's tools over MCP.

    The tools are `elf`, `mem_search` and `mem_save`. `elf init` registers this server with Claude
    Code, Codex and Gemini CLI. It talks on standard input and output, and ends when its input does.

    \b
    Example:
      elf mcp --project ~/work/shop
    """
    from elf.serve.mcp import serve  # the SDK is slow to import, and `elf --help` loads this module

    serve(workspace)
