"""BERTScore: the score and its explanation."""
