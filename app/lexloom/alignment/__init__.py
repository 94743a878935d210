"""Word alignment over an integer corpus."""
