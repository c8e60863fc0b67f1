"""Explain a BERTScore: the most similar token in the other text, for each token."""

import numpy as np

from nlpeval.metrics.bertscore.score import EncodedCorpus, Similarities
from nlpeval.metrics.common.explanation import (
    Evidence,
    EvidenceTable,
    Explanation,
    Link,
    Mark,
    Marking,
    Token,
)
from nlpeval.metrics.common.formula import Calculation
from nlpeval.metrics.common.overlap import F1
from nlpeval.metrics.common.segment import Segment, best_of
from nlpeval.utils.arrays import Floats, f_score
from nlpeval.utils.wording import figure, quoted

_NEARLY_SAME = 0.95
_KEY = {
    Mark.MATCHED: f"similarity ≥ {_NEARLY_SAME}",
    Mark.PARTIAL: "lower similarity",
    Mark.PLAIN: "each token is linked to its most similar token",
}
_TokenMatch = tuple[str, str, float]  # A token, the most similar token, and their cosine.


def explain_bertscore(segment: Segment) -> Explanation:
    """Explain one candidate's BERTScore."""
    encoded = EncodedCorpus(segment.corpus, **segment.settings)
    candidate, *references = segment.text_indices
    best, pair = best_of(encoded.compare([(candidate, each) for each in references]), _f1)
    calculation = Calculation()
    if pair.is_blank or segment.measure.value() is None:
        calculation.add("BERTScore", "0")
        return segment.explanation("The candidate or the reference is empty.", calculation)
    for name, cosines, weights in (
        ("precision", pair.cosines.max(1), pair.candidate_weights),
        ("recall", pair.cosines.max(0), pair.reference_weights),
    ):
        if segment.settings["idf"]:
            calculation.add(name, repr(float(cosines @ weights)), "best cosines, weighted by idf")
        else:
            total, count = float(cosines[weights > 0].sum()), int((weights > 0).sum())
            calculation.add(name, "cosines / tokens", cosines=total, tokens=count)
    calculation.add("BERTScore", F1)
    tokens, reference_tokens = encoded.tokens(candidate), encoded.tokens(references[best])
    for_precision = _best_matches(tokens, reference_tokens, pair.cosines)
    for_recall = _best_matches(reference_tokens, tokens, pair.cosines.T)
    header = ["token", "best match", "cosine"]
    texts = segment.pair(_marked(for_precision), _marked(for_recall), best)
    evidence: Evidence = [
        Marking("Links", texts, _KEY, _links(pair)),
        EvidenceTable("Matches for precision", header, for_precision),
        EvidenceTable("Matches for recall", header, for_recall),
    ]
    word, partner, cosine = min([*for_precision, *for_recall], key=lambda match: match[2])
    cause = f"The weakest match is {quoted(word)} with {quoted(partner)} (cosine {figure(cosine)})."
    if cosine > 1 - 1e-5:
        cause = "Every token has a perfect match."
    elif (rescaled := segment.details.get("rescaled")) is not None:
        cause += f" On a scale where unrelated texts get 0, the score is {figure(rescaled)}."
    return segment.explanation(cause, calculation, evidence, best=best)


def _f1(pair: Similarities) -> float:
    return float(np.nan_to_num(f_score(*pair.precision_and_recall()), nan=-1))


def _best_matches(tokens: list[str], others: list[str], cosines: Floats) -> list[_TokenMatch]:
    """Return the best match of each token, except the start and end markers."""
    rows = zip(tokens, cosines, strict=True)
    return [(token, others[row.argmax()], float(row.max())) for token, row in rows][1:-1]


def _mark(cosine: float) -> Mark:
    return Mark.MATCHED if cosine >= _NEARLY_SAME else Mark.PARTIAL


def _marked(matches: list[_TokenMatch]) -> list[Token]:
    return [Token(token, _mark(cosine), figure(cosine)) for token, _, cosine in matches]


def _links(pair: Similarities) -> list[Link]:
    """Link each token to its best match, unless that is a start or end marker."""
    rows, columns = (range(1, size - 1) for size in pair.cosines.shape)
    ends = {(i, int(pair.cosines[i].argmax())) for i in rows}
    ends |= {(int(pair.cosines[:, j].argmax()), j) for j in columns}
    links = []
    for i, j in sorted(ends):
        if i in rows and j in columns:
            cosine = float(pair.cosines[i, j])
            links.append(Link(i - 1, j - 1, _mark(cosine), min(max(cosine, 0), 1)))
    return links
