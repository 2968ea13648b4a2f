"""Documents, formats, parsing, knowledge, models and metrics. Internal: programs use `corefdesk`."""
