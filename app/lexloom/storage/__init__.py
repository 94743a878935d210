"""SQLAlchemy tables, connections, the data directory and backups."""
