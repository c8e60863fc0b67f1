"""SQuAD's exact match and F1: the score and its explanation."""
