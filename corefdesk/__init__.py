"""Corefdesk's public surface: the `corefdesk` command."""
