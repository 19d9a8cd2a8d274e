"""Find the project and ELF's folders, and detect changed files."""
