"""Install ELF in a project, uninstall it, and check that it works."""
