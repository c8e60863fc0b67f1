"""Scoring one task: its measures, its features and the evaluation that holds them."""
