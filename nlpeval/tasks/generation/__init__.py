"""The `score` task: generated text, such as translations or summaries, against references."""
