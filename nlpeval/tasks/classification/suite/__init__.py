"""`glue all`: scoring several tasks at once, with the official average of the benchmark."""
