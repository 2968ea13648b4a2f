"""The resolver that needs no training."""
