"""Mentions and candidate pairs."""
