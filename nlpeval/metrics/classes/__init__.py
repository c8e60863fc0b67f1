"""Accuracy, F1 and MCC: the scores and their explanations."""
