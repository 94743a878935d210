"""Evaluation of a project's word alignment against gold links."""
