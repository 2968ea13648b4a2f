"""What the pair model knows about a mention beyond its text."""
