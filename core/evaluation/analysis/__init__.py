"""Error analysis. Every figure keeps the examples that it counts."""
