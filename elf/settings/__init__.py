"""Settings, from every source, in order."""
