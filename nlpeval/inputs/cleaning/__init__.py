"""Removing markup from texts before they are scored."""
