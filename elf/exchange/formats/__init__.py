"""The import formats. Each has a row in `table`, and a module for what is its own."""
