"""Register `elf mcp` in the file that lists a host's MCP servers."""

import re
from abc import abstractmethod

from elf.hosts.config_file import ConfigFile
from elf.hosts.json_files import HostFile
from elf.model.errors import KeyPath
from elf.syntax.jsonc import Jsonc

SERVER = {"command": "elf", "args": ["mcp"]}


class ServerFile(ConfigFile):
    @abstractmethod
    def with_server(self, data: bytes | None) -> bytes:
        """Return this content of the file with `elf mcp` in it. A foreign server `elf` stays."""

    def has_server(self) -> bool:
        return self.names_elf()


class JsonServerFile(HostFile, ServerFile):
    """A file with `mcpServers`. It may have ELF's hooks too."""

    def with_server(self, data: bytes | None) -> bytes:
        config = self._parsed(data)
        if server_entries(config):
            return config.data
        return config.with_default(("mcpServers", "elf"), SERVER).data

    def has_server(self) -> bool:
        return self.names_elf() and bool(server_entries(self.read()))


def server_entries(config: Jsonc) -> list[KeyPath]:
    servers = config.get("mcpServers")
    items = servers.items() if isinstance(servers, dict) else ()
    return [("mcpServers", name) for name, server in items if is_elf_server(server)]


def is_elf_server(server: object) -> bool:
    """Return whether an MCP server's entry starts `elf mcp`, by any path or launcher."""
    if not isinstance(server, dict) or not isinstance(args := server.get("args"), list):
        return False
    line = " ".join(map(str, [server.get("command"), *args]))
    return bool(re.search(r"(?<![\w-])elf(?:\.exe)? mcp\b", line))
