"""A project's lexicon. Imports point up this list only.

- `repository`: reads and writes the rows of suggestions, verdicts, entries and changes.
- `resolver`: merges those rows into headwords with `lexloom.lexicon.resolver`, and caches the results.
- `queries`: search, concordance, coverage and the published view, all read from the resolver.
- `editing`: user actions, each recorded as one change, and the handler that undoes and redoes them.
- `exchange`: imports and exports.
"""
