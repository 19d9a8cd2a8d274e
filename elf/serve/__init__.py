"""The ways in which a host reaches the engine: the stdio server and the hook runner."""
