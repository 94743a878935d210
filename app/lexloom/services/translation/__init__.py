"""Translation with a project's own models. `side` is always the input side."""
