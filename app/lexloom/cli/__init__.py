"""The command line: option parsing, and calls to the Python API or the services."""
