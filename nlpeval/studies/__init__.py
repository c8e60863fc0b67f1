"""Studies: tasks that examine metrics or bias, instead of scoring systems."""
