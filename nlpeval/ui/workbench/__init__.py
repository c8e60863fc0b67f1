"""The analysis page that every task shares. Start with `page.py`."""
