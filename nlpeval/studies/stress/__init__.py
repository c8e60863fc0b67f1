"""Which changes to a text each metric notices."""
