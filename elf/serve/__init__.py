"""The ways in which a host reaches the engine: the stdio server, the hook runner and MCP."""
