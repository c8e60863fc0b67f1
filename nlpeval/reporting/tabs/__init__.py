"""The tabs that all scoring tasks have, and parts from which tasks build their own tabs."""
