"""Cleaning, parsing, head words and the English lexicon."""
