"""Passage ranking, scored by the same rules as trec_eval."""
