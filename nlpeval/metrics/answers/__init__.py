"""The metrics for answers to questions: their scores, explanations and types of error."""
