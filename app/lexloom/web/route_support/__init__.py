"""Parameter types, schemas and responses that several route modules of one subject share."""
