"""Compile entry files, with git's versions laid over them, into the cache."""
