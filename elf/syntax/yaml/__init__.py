"""Read YAML with line numbers and clear errors, and edit it without loss."""
