"""The pages about accounts and access."""
