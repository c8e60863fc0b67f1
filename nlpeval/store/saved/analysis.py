"""`Analysis`, which holds everything that is saved of a user's work."""

from dataclasses import dataclass, field

from nlpeval.core.annotations import Annotations
from nlpeval.core.request import Request
from nlpeval.core.view import View


@dataclass(frozen=True)
class Analysis:
    """A request, a view, and the user's tags and notes. Scores are computed again on opening."""

    request: Request
    view: View = field(default_factory=View)
    annotations: Annotations = field(default_factory=dict)
