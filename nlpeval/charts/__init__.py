"""From results to Plotly figures, escaped HTML and exported tables."""
