"""Translation memories and localization files, which label each text with its language."""
