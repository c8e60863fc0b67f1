"""Scores that nlpeval does not compute itself: from columns, files or Python functions."""
