"""The `--host` option of the commands that preview what an agent would get."""

import click

from elf.hosts.table import DEFAULT_HOST, HOST_NAMES

host_option = click.option(
    "--host",
    type=click.Choice(HOST_NAMES),
    default=DEFAULT_HOST,
    show_default=True,
    help="Answer as this host would be answered.",
)
