"""Read and edit the file syntaxes: text encodings, YAML and JSONC."""
