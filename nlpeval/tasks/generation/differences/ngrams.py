"""The N-grams tab: the n-grams that one system matches more often than another."""

from collections import Counter
from itertools import compress

import pandas as pd

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import cached_analysis
from nlpeval.core.view import Condition, Relation
from nlpeval.metrics.common.overlap import grams
from nlpeval.reporting.examples import short_names
from nlpeval.reporting.sections import Choice, Section, ViewLink
from nlpeval.tasks.generation.filters import NGRAM_FILTERS, reference_ngrams, token_lists
from nlpeval.tasks.generation.scoring import GenerationEvaluation

_LISTED = 10  # The number of n-grams that are listed for each of the two systems.


@cached_analysis
def matched_ngrams(evaluation: GenerationEvaluation, system: int, order: int) -> Counter[str]:
    """Count how often a system matches each n-gram in the selected rows, with BLEU's clipping."""
    rows, corpus = evaluation.kept_set()
    start = corpus.first[-1] + system * len(rows)  # The corpus lists its references first.
    candidates = token_lists(corpus)[start : start + len(rows)]
    segments = zip(candidates, reference_ngrams(corpus, order), strict=True)
    matches: Counter[str] = Counter()
    for tokens, in_references in compress(segments, evaluation.kept_mask()[rows]):
        matches.update(Counter(grams(tokens, order)) & in_references)
    return matches


def ngrams_section(focus: Focus[GenerationEvaluation]) -> Section:
    """Return the n-grams whose number of matches differs most between the two compared systems."""
    evaluation, baseline, rival = focus.evaluation, focus.baseline, focus.rival
    choice = Choice.of(focus.view, "Order", {str(n): f"{n}-grams" for n in NGRAM_FILTERS})
    order, names = int(choice.chosen), short_names(evaluation)
    rows, links = [], []
    for leader, other in ((rival, baseline), (baseline, rival)):
        more = matched_ngrams(evaluation, evaluation.place(leader), order)
        fewer = matched_ngrams(evaluation, evaluation.place(other), order)
        for gram, _ in (more - fewer).most_common(_LISTED):
            rows.append((gram, leader.name, more[gram], fewer[gram]))
            label = f"“{gram}”: {more[gram]:,} matches in {names[leader.name]}, vs {fewer[gram]:,}"
            links.append(ViewLink((Condition(NGRAM_FILTERS[order], Relation.EQUALS, gram),), label))
    return Section(
        title=f"{order}-grams that {rival.name} or {baseline.name} matches more often",
        answer=(
            f"These are the {order}-grams of the references whose number of matches differs most "
            f"between {rival.name} and {baseline.name}."
        ),
        table=pd.DataFrame(rows, columns=["n-gram", "more often in", "there", "in the other"]),
        links=links,
        choices=[choice],
    )
