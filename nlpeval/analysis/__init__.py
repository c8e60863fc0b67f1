"""Statistics written once, as weightings of an evaluation's rows."""
