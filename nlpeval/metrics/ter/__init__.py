"""TER: the score and its explanation."""
