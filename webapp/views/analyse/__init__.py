"""The pages that show a run's answers and errors."""
