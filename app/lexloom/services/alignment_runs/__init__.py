"""Align a project: its settings, the sentences of its documents, and its word alignment runs."""
