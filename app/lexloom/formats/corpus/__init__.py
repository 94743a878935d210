"""Parallel text: `reader` and `writer` are the entry points, and dispatch to one module per file format."""
