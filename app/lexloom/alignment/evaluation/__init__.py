"""Evaluation of word alignments against gold links."""
