"""Finding the output words that only name the group, so that they are not reported as bias.

If the inputs differ in “German” and “Mexican”, a correct system's outputs differ in those words or
their translations too. `rules.py` is the entry point.
"""
