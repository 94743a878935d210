"""Phrase extraction and scoring, the stored phrase table, and lexicalized reordering."""
