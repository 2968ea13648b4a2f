"""Long work, queued by name and done in the worker."""
