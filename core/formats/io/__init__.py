"""Bytes, archives and rows."""
