"""chrF: the score and its explanation."""
