"""The `elf` command group, and the one place where expected errors become exit codes."""

import importlib
import io
import keyword
import sys
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import click

from elf.cli.options import project_option
from elf.cli.output import say
from elf.model.errors import ElfError, UsageError
from elf.model.version import VERSION
from elf.store.database import StoreDamagedError

_AREAS = {
    "Set-up": ("init", "doctor", "config", "demo", "model", "uninstall"),
    "Entries": ("add", "list", "show", "remove", "mute", "check"),
    "Trying it": ("context", "search", "guard", "ui"),
    "After a block": ("allow", "undo"),
    "Learning": ("review", "learn", "log", "extract", "consolidate", "cleanup", "metrics"),
    "The team": ("diff", "propose", "sync", "why"),
    "Moving in and out": ("import", "export"),
    "For hosts": ("serve", "hook", "mcp"),
}
_NAMES = tuple(chain(*_AREAS.values()))


class _Commands(Mapping[str, click.Command]):
    """Imports only the command that is asked for. `import_.py` is `elf import`."""

    def __getitem__(self, name: str) -> click.Command:
        if name not in _NAMES:
            raise KeyError(name)
        module = f"elf.cli.commands.{name}{'_' * keyword.iskeyword(name)}"
        command: click.Command = importlib.import_module(module).command
        command.name = name
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)


class _App(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _NAMES))
        for area, names in _AREAS.items():
            with formatter.section(area):
                formatter.write_dl(
                    [(n.ljust(width), self.commands[n].get_short_help_str(200)) for n in names]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click leaves quietly
        except (ElfError, OSError) as error:
            say(f"elf: {_explained(error)}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, StoreDamagedError):
        return f"{error} Run the command again."
    return str(error)


@click.group(
    cls=_App,
    commands=_Commands(),
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Start with `elf demo` or `elf init`. Each command has a --help of its own.",
)
@click.version_option(VERSION, prog_name="elf", message="%(prog)s %(version)s")
@project_option
def app() -> None:
    """A team's rules and memory for coding agents, kept as YAML in git."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # the locale may lack a character
