"""The classic alignment methods, one per module."""
