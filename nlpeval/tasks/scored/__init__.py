"""Rows that are scored already: the logs of evaluation harnesses, and tables of scores."""
