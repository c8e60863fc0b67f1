"""Downloading and caching public data sets."""
