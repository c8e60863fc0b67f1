"""The metrics, each with its score and its explanation, and the registry that lists them."""
