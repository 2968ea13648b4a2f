"""Cross-validation by conversation, over several seeds."""
