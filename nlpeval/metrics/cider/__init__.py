"""CIDEr-D: the score and its explanation."""
