"""Reading logs and score tables, and sorting their files into runs and systems."""
