"""The functions that run jobs. Each takes a `JobContext`, and is listed in `registry.TASKS`."""
