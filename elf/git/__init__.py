"""All access to git, through pygit2 or the git program."""
