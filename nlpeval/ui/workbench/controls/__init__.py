"""The controls that give an analysis its files, and say how to read them."""
