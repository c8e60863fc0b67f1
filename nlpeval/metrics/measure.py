"""The public home of what a metric returns."""

from nlpeval.core.measure import Measure, f_score, mean_of, ratio

__all__ = ["Measure", "f_score", "mean_of", "ratio"]
