"""A project's sentence pairs: upload, import, search, export and their current machine links."""
