"""METEOR: the score and its explanation."""
