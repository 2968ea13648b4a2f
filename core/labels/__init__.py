"""People's labellings, gold, and the differences between them."""
