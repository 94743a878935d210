"""Project history across subjects."""
