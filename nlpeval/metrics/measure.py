"""Re-exports `Measure` and `mean_of`, which a custom metric uses to return its scores."""

from nlpeval.core.measure import Measure, mean_of

__all__ = ["Measure", "mean_of"]
