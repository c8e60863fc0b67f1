"""Checks for faulty outputs and for texts that make a score misleading."""
