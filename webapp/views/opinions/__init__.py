"""The Opinions page."""
