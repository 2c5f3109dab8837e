"""The command line. Each module is a subcommand with a click command named `command`, unless it starts with `_`."""
