"""Compile memories incrementally, since there can be too many to load at every event."""
