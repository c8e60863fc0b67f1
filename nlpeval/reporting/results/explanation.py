"""The result that `nlpeval.explain` returns."""

from dataclasses import dataclass

from nlpeval.metrics.common.explanation import Explanation
from nlpeval.reporting.explanation_text import explanation_text
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.explanation import explanation_html


@dataclass(frozen=True, kw_only=True, repr=False)
class WorkedScore(Explanation):
    """An explanation that is drawn in a notebook, and prints like `nlpeval explain`'s output."""

    def _repr_html_(self) -> str:
        body = marks.without_tex(explanation_html(self))
        return f"<style>{marks.STYLES}</style>{body}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary}>"

    def __str__(self) -> str:
        return "\n".join([explanation_text(self), *map(str, self.notices)])
