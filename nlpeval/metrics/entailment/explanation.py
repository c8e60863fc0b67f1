"""Explain an `entailment` score: the model's label probabilities in both directions."""

from nlpeval.metrics.common.explanation import Evidence, EvidenceTable, Explanation, Mark, Marking
from nlpeval.metrics.common.formula import Calculation
from nlpeval.metrics.common.overlap import marked_pair
from nlpeval.metrics.common.segment import Segment, best_of
from nlpeval.metrics.entailment.score import ENTAILMENT, Inference, infer

_FORWARD, _BACKWARD = "the reference implies the candidate", "the candidate implies the reference"
_KEY = {
    Mark.UNMATCHED: "extra",
    Mark.MISSED: "missed",
    Mark.PLAIN: "the marks do not affect the score",
}


def explain_entailment(segment: Segment) -> Explanation:
    """Explain one candidate's `entailment` score."""
    pairs = [(segment.candidate, reference) for reference in segment.references]
    best, inference = best_of(infer(pairs, **segment.settings), lambda each: each.score)
    forward, backward = inference.entailed
    calculation = Calculation(forward=forward, backward=backward)
    calculation.add("Entailment", "100 * ((forward + backward) / 2)")
    if not inference.forward:
        return segment.explanation("The candidate or the reference is empty.", calculation)
    labels = sorted(inference.forward, key=lambda label: label != ENTAILMENT)
    rows: list[list[str | float]] = [
        [f"forward: {_FORWARD}", *(inference.forward[label] for label in labels)],
        [f"backward: {_BACKWARD}", *(inference.backward[label] for label in labels)],
    ]
    words = marked_pair(*(text.split() for text in pairs[best]))
    evidence: Evidence = [
        Marking("Words that differ", segment.pair(*words, best), _KEY),
        EvidenceTable("Probabilities", ["", *labels], rows),
    ]
    return segment.explanation(_cause(inference), calculation, evidence, best=best, in_view=2)


def _cause(inference: Inference) -> str:
    directions = {_FORWARD: inference.forward, _BACKWARD: inference.backward}
    claim, weaker = min(directions.items(), key=lambda direction: direction[1][ENTAILMENT])
    label = max(weaker, key=weaker.__getitem__)
    if label == ENTAILMENT:
        return "The model predicts that each text implies the other."
    prediction = f"“{label}” with {weaker[label]:.0%} probability"
    return f"The model doubts that {claim}: it predicts {prediction}."
