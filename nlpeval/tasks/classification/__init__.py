"""Labelled examples: the GLUE and SuperGLUE tasks, and a user's own labels."""
