"""The tabs that every evaluation has, and the parts that tasks make their own from."""
