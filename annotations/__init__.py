"""Everything that is stored. Internal: programs use `corefdesk`."""
