"""The analysis page that every task shares."""
