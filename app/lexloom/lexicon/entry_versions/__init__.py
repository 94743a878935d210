"""Entries as sets of fields: diffs, the replay that undo and redo need, and three-way merges."""
