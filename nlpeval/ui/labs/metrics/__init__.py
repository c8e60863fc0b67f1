"""The metric lab."""
