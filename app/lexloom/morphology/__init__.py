"""Headwords, parts of speech and morphemes. `analyzer.analyze_words` is the entry point."""
