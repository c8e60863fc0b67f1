"""Reading rated outputs and their references. `ratings.py` is the entry point."""
