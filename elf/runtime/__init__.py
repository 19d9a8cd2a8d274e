"""Answer a host's events: the engine, its table of events, and their handlers."""
