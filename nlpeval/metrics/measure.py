"""The public home of what a metric returns."""

from nlpeval.core.measure import Measure, mean_of
from nlpeval.utils.arrays import f_score, ratio

__all__ = ["Measure", "f_score", "mean_of", "ratio"]
