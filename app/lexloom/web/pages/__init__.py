"""Pages and htmx fragments. Each module has a `router`."""
