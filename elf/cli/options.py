"""Options that commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from elf.git.process import DEFAULT_TIMEOUT
from elf.syntax.encoding import decode_argument
from elf.workspace.project import Workspace

Decorator = Callable[[Any], Any]


def _remember_project(ctx: click.Context, _option: click.Parameter, folder: str | None) -> None:
    if folder is not None:
        ctx.meta["elf.project"] = folder


project_option = click.option(
    "--project",
    metavar="DIR",
    type=click.Path(file_okay=False),
    expose_value=False,
    callback=_remember_project,
    help="The project, or any folder in it. Default: the working directory.",
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

timeout_option = click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, 3600, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    help="Give up when a remote makes no progress for this long.",
)


def count_option(flag: str, help: str, default: int | None = None, most: int = 10**9) -> Decorator:
    def count(text: str) -> int:  # given as the type, an IntRange would print its bounds in --help
        return int(click.IntRange(1, most)(text))

    return click.option(
        flag, metavar="N", type=count, default=default, show_default=True, help=help
    )


def pass_workspace(function: Callable[..., None]) -> Callable[..., None]:
    """Add `--project`, and hand the command its workspace as the first argument."""

    @project_option
    @functools.wraps(function)
    def with_workspace(*args: Any, **kwargs: Any) -> None:
        folder = click.get_current_context().meta.get("elf.project")
        given = {name: _as_text(value) for name, value in kwargs.items()}
        function(Workspace.find(folder), *args, **given)

    return with_workspace


def _as_text(value: object) -> object:
    """Decode the arguments' bytes that are not UTF-8. Only a `Path` keeps them."""
    if isinstance(value, tuple):
        return tuple(map(_as_text, value))
    return decode_argument(value) if isinstance(value, str) else value
