"""Add ELF's MCP server to Codex's config.toml and remove it, keeping every other byte."""

import json
import re
import tomllib
from contextlib import suppress

from elf.hosts.base import Json
from elf.hosts.server_files import SERVER, ServerFile, is_elf_server
from elf.model.errors import ElfError

# Codex starts a server with almost no environment, and the tools must find the hooks' folders.
_VARIABLES = [
    *("ELF_HOME", "ELF_MODEL", "ELF_OFFLINE"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
]
# ELF's table or one below it, up to its last key: comments after that belong to what follows.
_TABLE = re.compile(
    rb"(?:^\r?\n)?^[ \t]*\[mcp_servers\.elf[].].*\n?"
    rb"(?:(?:[ \t]*(?:#.*)?\r?\n)*+[ \t]*+[^[#\s].*\n?)*",
    re.M,
)


class ConfigToml(ServerFile):
    def with_server(self, data: bytes | None) -> bytes:
        data, name = data or b"", self.workspace.shown(self.path)
        if "elf" in _servers(parse(data, name)):
            return data
        fields = {**SERVER, "env_vars": _VARIABLES}
        lines = [
            "[mcp_servers.elf]",
            *(f"{key} = {json.dumps(value)}" for key, value in fields.items()),
        ]
        gap = [""] * (0 if not data else 1 if data.endswith(b"\n") else 2)
        added = data + ("\r\n" if b"\r\n" in data else "\n").join([*gap, *lines, ""]).encode()
        if not _differ_by_server(data, added, name):
            raise ElfError(
                f"{name}: To add a server, write `mcp_servers` as [mcp_servers.NAME] tables."
            )
        return added

    def _has_items(self, data: bytes | None) -> bool:
        servers = _servers(parse(data or b"", self.workspace.shown(self.path)))
        return is_elf_server(servers.get("elf"))

    def _stripped(self, data: bytes | None) -> bytes | None:
        name, rest = self.workspace.shown(self.path), _TABLE.sub(b"", data or b"")
        if not _differ_by_server(rest, data or b"", name):
            raise ElfError(f"{name}: ELF cannot remove `mcp_servers.elf`. Remove it by hand.")
        return rest if rest.strip() or self.path.is_symlink() else None


def parse(data: bytes, name: str) -> Json:
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ElfError(f"{name}: Not valid TOML: {error}.") from None


def _differ_by_server(without: bytes, with_elf: bytes, name: str) -> bool:
    """Return whether both are valid, and only ELF's server tells them apart."""
    with suppress(ElfError):
        less, more = parse(without, name), parse(with_elf, name)
        others = {key: value for key, value in _servers(more).items() if key != "elf"}
        return {"mcp_servers": {}} | less == more | {"mcp_servers": others}
    return False


def _servers(config: Json) -> Json:
    servers = config.get("mcp_servers")
    return servers if isinstance(servers, dict) else {}
