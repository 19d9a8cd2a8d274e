"""Record redacted observations of prompts and tool calls."""
