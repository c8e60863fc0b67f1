"""A visitor's state, and how it is stored, restored and undone."""
