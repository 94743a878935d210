"""The project life cycle: creation, status, removal of imports, deletion and cleanup."""
