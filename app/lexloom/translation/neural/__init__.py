"""The two feed-forward networks whose scores are decoder features."""
