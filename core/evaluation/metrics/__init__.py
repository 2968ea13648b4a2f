"""Scores and agreement, as counts that add over documents."""
