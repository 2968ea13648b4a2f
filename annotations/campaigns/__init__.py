"""Who labels what, and with how much help."""
