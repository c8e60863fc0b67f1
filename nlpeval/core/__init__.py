"""The types that all layers share: requests, evaluations, views, scores and notices."""
