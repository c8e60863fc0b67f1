"""Studies of metrics and of groups, where the tasks score systems."""
