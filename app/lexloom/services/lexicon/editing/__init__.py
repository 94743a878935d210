"""User actions on the lexicon. Each records one change that can be undone."""
