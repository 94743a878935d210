"""Dictionaries and lexicons: `files` is the entry point, and dispatches to one module per file format."""
