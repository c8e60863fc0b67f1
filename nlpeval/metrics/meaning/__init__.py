"""The `meaning` metric: the score and its explanation."""

from nlpeval.metrics.meaning.score import align

__all__ = ["align"]
