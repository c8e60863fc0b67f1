"""Slices of the examples, and the search for weak ones."""
