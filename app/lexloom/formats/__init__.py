"""Readers and writers, with one module per file format.

`corpus` streams sentence pairs in and out, and `dictionary` streams entries. Both are built on `tables` (rows and
columns from any file) and `files` (bytes, encodings, archives and XML).
"""
