"""Answer metrics such as exact match, wrapped as text metrics for the correlation study."""

from nlpeval.core.measure import Measure, mean_of
from nlpeval.metrics.answers.explanation import explain_output
from nlpeval.metrics.answers.free_form import FREE_FORM_METRICS, Problem
from nlpeval.metrics.common.explanation import Explanation
from nlpeval.metrics.common.segment import Segment
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import Metric, Spec


def _spec(key: str, title: str) -> Spec:
    def measure(corpus: Corpus) -> list[Measure]:
        pairs = zip(corpus.references, corpus.candidates[0], strict=True)
        return [mean_of(title, [Problem(gold).score(key, output) for gold, output in pairs])]

    def explain(segment: Segment) -> Explanation:
        return explain_output(key, segment.candidate, Problem(segment.references))

    metric = Metric(key, title, measure, summary="", citation="", explain=explain)
    return Spec(key, title, metric, {"nfc": False})  # They have their own normalisation.


_TITLES = FREE_FORM_METRICS | {"exact": "Exact match", "f1": "Token F1", "contains": "“Contains”"}
ANSWER_SPECS = {key: _spec(key, title) for key, title in _TITLES.items()}
