"""The coding agents that ELF serves: one folder each, and one row in `table`."""
