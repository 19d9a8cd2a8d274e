"""The table of hosts."""

from elf.hosts.base import Host
from elf.hosts.claude.host import ClaudeCode
from elf.hosts.opencode.host import OpenCode

HOSTS: dict[str, type[Host]] = {"opencode": OpenCode, "claude": ClaudeCode}
DEFAULT_HOST = "opencode"
HOST_NAMES = (*HOSTS, "opencode-1", "opencode-2")


def host_named(name: str) -> Host:
    """Return the host that `name` starts with. An unknown one loads nothing by itself."""
    known = (host for key, host in HOSTS.items() if (name or DEFAULT_HOST).startswith(key))
    return next(known, Host)(name)
