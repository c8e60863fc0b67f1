"""Turning logged row scores into measures, and checking them against the reported totals."""
