"""The JSON API. Each module has a `router`, which is served under /api.

Operation ids, summaries and schema names are public. A route's `name` and a model's `__module__` pin the released ones.
"""
