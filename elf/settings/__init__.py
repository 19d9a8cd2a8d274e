"""Read, validate and merge the settings from all of their sources."""
