"""The correlation study: how well each metric agrees with human ratings."""
