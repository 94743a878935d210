"""Read-only queries on the resolved lexicon."""
