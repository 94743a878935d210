"""Accounts, credentials, project membership and roles."""
