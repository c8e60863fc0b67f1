"""BLEU: the score and its explanation."""
