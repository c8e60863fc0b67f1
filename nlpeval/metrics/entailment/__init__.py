"""The entailment metric: the score and its explanation."""
