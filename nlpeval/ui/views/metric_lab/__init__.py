"""The metric lab: a file for each kind of output that it scores, and the board that they share."""
