"""The `corefdesk` command, one module per family of subcommands."""
