"""ROUGE: the score and its explanation."""
