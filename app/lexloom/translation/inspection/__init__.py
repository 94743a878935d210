"""Read-only queries on a trained model: phrase search, examples, fuzzy matches, sentence scores and exports."""
