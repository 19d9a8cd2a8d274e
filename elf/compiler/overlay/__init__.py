"""Add the entries that are in force though the work tree does not have them."""
