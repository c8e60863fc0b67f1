"""The teaching labs."""
