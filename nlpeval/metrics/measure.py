"""The public import path of what a custom metric returns."""

from nlpeval.core.measure import Measure, mean_of

__all__ = ["Measure", "mean_of"]
