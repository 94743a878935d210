"""Languages, tokenization, normalized keys, collation and sentence splitting."""
