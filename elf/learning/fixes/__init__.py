"""Follow a failure to the command that fixed it."""
