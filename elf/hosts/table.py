"""The table of hosts."""

from typing import TYPE_CHECKING

from elf.hosts.base import HookHost, Host, SupportedHost
from elf.hosts.claude.host import ClaudeCode
from elf.hosts.opencode.host import OpenCode

if TYPE_CHECKING:
    from elf.hosts.wiring import Wiring

HOSTS: dict[str, SupportedHost] = {"opencode": OpenCode("opencode"), "claude": ClaudeCode("claude")}
DEFAULT_HOST = "opencode"
HOST_NAMES = (*HOSTS, "opencode-1", "opencode-2")
HOOK_HOSTS = {name: host for name, host in HOSTS.items() if isinstance(host, HookHost)}


def host_named(name: str) -> Host:
    """Return the host that `name` starts with. An unknown one loads nothing by itself."""
    known = (type(host) for key, host in HOSTS.items() if (name or DEFAULT_HOST).startswith(key))
    return next(known, Host)(name)


def wirings() -> dict[str, "Wiring"]:
    return {name: host.wiring() for name, host in HOSTS.items()}


def team_configs() -> list[str]:
    """Return the project paths of the hosts' config files that a team commits."""
    return [name for wiring in wirings().values() for name in wiring.team_configs]
