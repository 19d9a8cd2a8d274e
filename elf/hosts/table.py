"""The table of hosts. A process starts for each hook, so a host is imported only when asked for."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from elf.hosts.base import Host, SupportedHost

if TYPE_CHECKING:
    from elf.hosts.wiring import Wiring

# Each host's folder, and the class in its `host` module.
HOSTS = {"opencode": "OpenCode", "claude": "ClaudeCode", "codex": "Codex", "gemini": "GeminiCli"}
DEFAULT_HOST = "opencode"
HOST_NAMES = (*HOSTS, "opencode-1", "opencode-2")
HOOK_HOSTS = tuple(name for name in HOSTS if name != "opencode")
MCP_CLIENT = "mcp"  # the engine's name for whichever host calls the tools over MCP


def host_named(name: str) -> Host:
    """Return the host that `name` starts with. An unknown one loads nothing by itself."""
    known = (_class_of(key) for key in HOSTS if (name or DEFAULT_HOST).startswith(key))
    return next(known, Host)(name)


def wirings() -> dict[str, "Wiring"]:
    return {name: _class_of(name)(name).wiring() for name in HOSTS}


def team_configs() -> list[str]:
    """Return the project paths of the hosts' config files that a team commits."""
    return [name for wiring in wirings().values() for name in wiring.team_configs]


@cache
def _class_of(name: str) -> type[SupportedHost]:
    found: type[SupportedHost] = getattr(import_module(f"elf.hosts.{name}.host"), HOSTS[name])
    return found
