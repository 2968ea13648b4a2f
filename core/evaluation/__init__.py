"""Metrics, agreement and slices. Nothing here imports torch."""
