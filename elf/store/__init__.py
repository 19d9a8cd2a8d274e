"""All SQL: the cache, the journal and the search corpus."""
