"""Seeded simulations of every kind of confidence interval and test, where the truth is known."""
