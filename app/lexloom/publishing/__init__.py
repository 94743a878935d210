"""The published view of a lexicon, which is the only input of anything shown to readers outside a project."""
