"""Corpora, and the files of other labelling tools."""
