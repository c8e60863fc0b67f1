"""Slices (subsets) of the examples, and the search for slices on which a system scores badly."""
