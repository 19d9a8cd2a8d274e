"""Report on the journal: metrics, repeated work and learnings."""
