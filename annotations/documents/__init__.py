"""A project's documents: in, out, and their splits."""
