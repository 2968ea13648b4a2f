"""The database, its migrations and the store of large files."""
