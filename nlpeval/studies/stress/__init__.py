"""The stress test: which harmful changes to a text each metric fails to penalise."""
