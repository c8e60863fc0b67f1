"""A passage with the answers marked in it."""

import re
from collections.abc import Sequence

from nlpeval.reporting.marks import Markup, Span, highlighted


def marked_passage(context: str, *, gold: Sequence[str], gold_start: int, answer: str) -> Markup:
    """A text that stands there several times is marked where it is nearest to `gold_start`."""

    def nearest(text: str) -> list[Span]:
        # Predictions are often tokenised or lower-cased, so spaces and case are left free.
        if not (pattern := r"\s*".join(map(re.escape, "".join(text.split())))):
            return []
        spans = (match.span() for match in re.finditer(pattern, context, re.IGNORECASE))
        return sorted(spans, key=lambda span: abs(span[0] - gold_start))[:1]

    gold_spans = [span for text in gold for span in nearest(text)]
    return highlighted(context, {"gold": gold_spans, "predicted": nearest(answer)})
