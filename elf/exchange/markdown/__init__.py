"""Markdown machinery that the import formats share."""
