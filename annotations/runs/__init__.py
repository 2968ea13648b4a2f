"""Asking for runs, and reading finished ones."""
