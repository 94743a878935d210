"""Manual review of pairs: link and text edits, version history, and review queues."""
