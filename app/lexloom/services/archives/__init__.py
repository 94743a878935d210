"""Project archives: all of a project's user data in one ZIP file."""
