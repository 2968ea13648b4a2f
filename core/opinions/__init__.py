"""Opinions in reviews: what is praised or blamed, with pronouns resolved."""
