"""Turn learnings into entries for a person to review."""
