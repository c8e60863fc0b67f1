"""The failure cases page."""
