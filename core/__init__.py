"""Documents, formats, parsing, knowledge, models and metrics. Internal: programs use `corefdesk`."""

VERSION = "0.2.0"
