"""`entailment` worked out: what the model makes of each direction."""

from nlpeval.core.explanation import Evidence, Explanation, Mark, Marking, Table
from nlpeval.core.formula import Working
from nlpeval.metrics.common.overlap import marked_pair
from nlpeval.metrics.common.segment import Segment, first_best
from nlpeval.metrics.entailment.score import ENTAILMENT, Inference, infer

_FORWARD, _BACKWARD = "the reference implies the candidate", "the candidate implies the reference"
_KEY = {Mark.UNMATCHED: "extra", Mark.MISSED: "missed", Mark.PLAIN: "the model reads whole texts"}


def explain_entailment(segment: Segment) -> Explanation:
    pairs = [(segment.candidate, reference) for reference in segment.references]
    inferences = infer(pairs, segment.settings["model"])
    closest = first_best([each.score for each in inferences])
    inference = inferences[closest]
    forward, backward = inference.entailed
    working = Working(forward=forward, backward=backward)
    working.add("Entailment", "100 * ((forward + backward) / 2)")
    if not inference.forward:
        return Explanation.of(segment.measure, "A text is empty.", working.steps)
    labels = sorted(inference.forward, key=lambda label: label != ENTAILMENT)
    table = Table(
        "Probabilities",
        ["", *labels],
        [
            [f"forward: {_FORWARD}", *(inference.forward[label] for label in labels)],
            [f"backward: {_BACKWARD}", *(inference.backward[label] for label in labels)],
        ],
    )
    words = marked_pair(*(text.split() for text in pairs[closest]))
    evidence: Evidence = [Marking("Words that differ", segment.pair(*words, closest), _KEY), table]
    cause = _cause(inference) + segment.on_closest(closest)
    return Explanation.of(segment.measure, cause, working.steps, evidence, in_view=2)


def _cause(inference: Inference) -> str:
    directions = {_FORWARD: inference.forward, _BACKWARD: inference.backward}
    claim, weaker = min(directions.items(), key=lambda direction: direction[1][ENTAILMENT])
    likeliest = max(weaker, key=weaker.__getitem__)
    if likeliest == ENTAILMENT:
        return "The model finds that each text implies the other."
    return (
        f"The model doubts that {claim}: its verdict is “{likeliest}”, at {weaker[likeliest]:.0%}."
    )
