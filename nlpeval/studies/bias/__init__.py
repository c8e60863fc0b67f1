"""What changes in a system's outputs when only the group in its inputs does."""
