"""SQuAD's exact match and F1: the scores and their explanations."""
