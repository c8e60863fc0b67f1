"""The public home of what a metric returns."""

from nlpeval.core.arrays import f_score, ratio
from nlpeval.core.measure import Measure, mean_of

__all__ = ["Measure", "f_score", "mean_of", "ratio"]
