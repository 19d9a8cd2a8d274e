"""Import other tools' rules and memories, and export ELF's."""
