"""Import of dictionaries and export of the lexicon."""
