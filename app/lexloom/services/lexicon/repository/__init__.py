"""Database access for the lexicon: suggestions, verdicts, entries, family overrides and the change log."""
