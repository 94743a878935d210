"""A project's language profiles: inference, previews, changes, and the conversion of stored keys."""
