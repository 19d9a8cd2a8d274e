"""Learn private lessons from sessions, and turn them into drafts."""
