"""HTML for cards, marked texts, explanations and the report."""
