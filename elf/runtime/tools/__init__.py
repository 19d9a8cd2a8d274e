"""The agent's own tools: `elf`, `mem_search` and `mem_save`."""
