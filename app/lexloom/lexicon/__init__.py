"""Lexicon induction from word alignments: ranked translations, word families and multi-word terms."""
