"""Accuracy, F1 and MCC: the score and its explanation."""
