"""The review paper's pair classifier and its baselines."""
