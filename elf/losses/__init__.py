"""Judge what a command would destroy and whose it is, keep a copy, and honour the person's yes."""
