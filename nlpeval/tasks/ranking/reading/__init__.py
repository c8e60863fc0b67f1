"""Reading qrels, runs and collections. `trec.py` and `collection.py` are the entry points."""
