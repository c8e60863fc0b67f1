"""`compare`: results that are already scored, from evaluation harnesses or in plain tables."""
