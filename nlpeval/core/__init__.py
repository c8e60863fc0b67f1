"""The values that every layer speaks: requests, evaluations, views, scores and notices."""
