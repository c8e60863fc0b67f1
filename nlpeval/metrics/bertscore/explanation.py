"""BERTScore worked out: each token's most similar token in the other text."""

import numpy as np

from nlpeval.core.explanation import (
    Evidence,
    EvidenceTable,
    Explanation,
    Link,
    Mark,
    Marking,
    Token,
)
from nlpeval.core.formula import Calculation
from nlpeval.metrics.bertscore.score import Similarities, similarities
from nlpeval.metrics.common.overlap import F1
from nlpeval.metrics.common.segment import Segment, best_of
from nlpeval.utils.arrays import Floats
from nlpeval.utils.wording import figure, quoted

_NEARLY_SAME = 0.95
_KEY = {
    Mark.MATCHED: f"cosine from {_NEARLY_SAME}",
    Mark.PARTIAL: "below that",
    Mark.PLAIN: "each token takes its best match",
}


def explain_bertscore(segment: Segment) -> Explanation:
    by_reference = similarities(segment.corpus, segment.text_indices, **segment.settings)
    best, pair = best_of(by_reference, lambda each: float(np.nan_to_num(each.f1, nan=-1)))
    calculation = Calculation()
    if pair.is_blank:
        calculation.add("BERTScore", "0")
        return segment.explanation("The candidate or the reference is empty.", calculation)
    if np.isnan(pair.f1):
        return segment.explanation("", calculation)
    given = _best(pair.candidate, pair.reference, pair.cosines)
    wanted = _best(pair.reference, pair.candidate, pair.cosines.T)
    for name, cosines, weights in (
        ("precision", pair.cosines.max(1), pair.candidate_weights),
        ("recall", pair.cosines.max(0), pair.reference_weights),
    ):
        if segment.settings["idf"]:
            calculation.add(
                name, repr(float(cosines @ weights)), "the best cosines, weighted by idf"
            )
        else:
            total, count = float(cosines[weights > 0].sum()), int((weights > 0).sum())
            calculation.add(name, "cosines / tokens", cosines=total, tokens=count)
    calculation.add("BERTScore", F1)
    texts = segment.pair(_tokens(given), _tokens(wanted), best)
    header = ["token", "best match", "cosine"]
    evidence: Evidence = [
        Marking("Links", texts, _KEY, _links(pair)),
        EvidenceTable("Precision's matches", header, given),
        EvidenceTable("Recall's matches", header, wanted),
    ]
    word, partner, cosine = min([*given, *wanted], key=lambda match: match[2])
    cause = f"The weakest link is from {quoted(word)} to {quoted(partner)}, at {figure(cosine)}."
    if cosine > 1 - 1e-5:
        cause = "Every token has its equal."
    elif (rescaled := segment.details.get("rescaled")) is not None:
        cause += f" Rescaled, so that unrelated text gets 0, it is {figure(rescaled)}."
    return segment.explanation(cause, calculation, evidence, best=best)


def _best(tokens: list[str], others: list[str], cosines: Floats) -> list[tuple[str, str, float]]:
    """The markers at the two ends can be matched, but need no match themselves."""
    rows = zip(tokens, cosines, strict=True)
    return [(token, others[row.argmax()], float(row.max())) for token, row in rows][1:-1]


def _mark(cosine: float) -> Mark:
    return Mark.MATCHED if cosine >= _NEARLY_SAME else Mark.PARTIAL


def _tokens(matches: list[tuple[str, str, float]]) -> list[Token]:
    return [Token(token, _mark(cosine), figure(cosine)) for token, _, cosine in matches]


def _links(pair: Similarities) -> list[Link]:
    rows, columns = (range(1, size - 1) for size in pair.cosines.shape)
    ends = {(i, int(pair.cosines[i].argmax())) for i in rows}
    ends |= {(int(pair.cosines[:, j].argmax()), j) for j in columns}
    cosines = {
        (i, j): float(pair.cosines[i, j]) for i, j in sorted(ends) if i in rows and j in columns
    }
    return [
        Link(i - 1, j - 1, _mark(cosine), min(max(cosine, 0), 1))
        for (i, j), cosine in cosines.items()
    ]
