"""The resolver's merge logic: plain functions from suggestions, verdicts and entries to headwords."""
