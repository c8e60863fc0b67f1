"""Passage ranking, by trec_eval's rules."""
