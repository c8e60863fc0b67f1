"""What a user has entered, and how it is stored, restored and undone. Start with `session.py`."""
