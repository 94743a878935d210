"""The resolver: loads the rows that `lexloom.lexicon.resolver` merges, and caches the results."""
