"""All that is kept of a user's work."""

from dataclasses import dataclass, field

from nlpeval.core.annotations import Annotations
from nlpeval.core.request import Request
from nlpeval.core.view import View


@dataclass(frozen=True)
class Analysis:
    """It holds no score: running the request gives those again."""

    request: Request
    view: View = field(default_factory=View)
    annotations: Annotations = field(default_factory=dict)
