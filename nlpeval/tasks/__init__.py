"""A folder for each task, with all that is known about it, and the registry that lists them."""
