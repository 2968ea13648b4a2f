"""Reading a run's errors, and asking it what if."""
