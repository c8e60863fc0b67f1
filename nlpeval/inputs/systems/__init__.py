"""Naming systems, and finding them in files and tables."""
