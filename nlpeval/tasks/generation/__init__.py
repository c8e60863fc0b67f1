"""Generated text against references: translation, summaries, captions."""
