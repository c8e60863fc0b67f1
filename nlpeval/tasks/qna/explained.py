"""One answer's ROUGE-L and BLEU worked out, by the official scorer's rules."""

from collections.abc import Sequence

import numpy as np

from nlpeval.core.explanation import Explanation, Link, Mark, MarkedText, Marking
from nlpeval.core.formula import Calculation
from nlpeval.core.measure import Measure
from nlpeval.metrics.answers.explanation import SIDES
from nlpeval.metrics.bleu import score as bleu
from nlpeval.metrics.common import overlap
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.explaining import explain_segment
from nlpeval.metrics.registry import parse_spec
from nlpeval.metrics.rouge.score import aligned
from nlpeval.tasks.qna.scoring import ROUGE_BETA, tokenised

_KEY = {**overlap.SHARED_KEY, Mark.MATCHED: "in the common subsequence"}


def explain_qna_answer(
    metric: str, measure: Measure, row: int, answer: str, references: Sequence[str]
) -> Explanation | None:
    """`measure` is the system's, on the metric of this key."""
    candidate, *gold = map(tokenised, [answer, *references])
    alone = measure.take(np.array([row]))
    if metric == "rougel":
        return _rouge_l(alone, candidate.split(" "), [text.split(" ") for text in gold])
    order = metric.removeprefix("bleu")
    return _bleu(alone, Corpus([[candidate]], [gold]), int(order)) if order.isdecimal() else None


def _rouge_l(measure: Measure, candidate: list[str], references: list[list[str]]) -> Explanation:
    """Precision and recall each take their own best reference."""
    alignments = [(aligned(candidate, reference), reference) for reference in references]
    longest = max(len(pairs) for pairs, _ in alignments)
    pairs, reference = max(alignments, key=lambda each: len(each[0]) / len(each[1]))
    working = Calculation(
        β=ROUGE_BETA, candidate_total=len(candidate), reference_total=len(reference)
    )
    working.add("precision", "shared / candidate_total", shared=longest)
    working.add("recall", "shared / reference_total", shared=len(pairs))
    working.add("ROUGE-L", overlap.F_BETA)
    texts = [
        MarkedText("Answer", overlap.marked(candidate, {i for i, _ in pairs}, Mark.UNMATCHED)),
        MarkedText("Gold", overlap.marked(reference, {j for _, j in pairs}, Mark.MISSED)),
    ]
    marking = Marking("Tokens", texts, _KEY, [Link(*pair) for pair in pairs])
    cause = overlap.weaker_side(
        len(pairs), len(candidate), len(reference), "token", SIDES, ROUGE_BETA**2
    )
    if candidate == [""]:
        cause = "The query has an answer, but none was given."
    return Explanation.of(measure, cause, working.steps, [marking])


def _bleu(measure: Measure, corpus: Corpus, order: int) -> Explanation:
    settings = f"order={order}:smooth=none:effective=false:tokenize=none:nfc=false"
    plain = explain_segment(parse_spec(f"bleu:{settings}"), corpus, 0, 0)
    matches, totals = (counts[:order].tolist() for counts in bleu.counts(measure.totals()))
    brevity = plain.steps[0]
    shares = (
        f"({hits:.0f} / {total:.0f})" if hits else f"(1e-15 / {total or 1e-9:g})"
        for hits, total in zip(matches, totals, strict=True)
    )
    working = Calculation(brevity=brevity.value)
    note = "" if all(matches) else "the official scorer's stand-ins for 0"
    working.add("precision", f"({' * '.join(shares)}) ** (1 / {order})", note)
    working.add(measure.title, "100 * brevity * precision")
    cause = plain.cause
    if not all(matches):
        cause = f"No {matches.index(0) + 1}-gram matches, and the official scorer hardly smooths."
    return Explanation.of(measure, cause, [brevity, *working.steps], plain.evidence)
