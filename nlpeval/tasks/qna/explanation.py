"""Explain one answer's ROUGE-L or BLEU, as the official scorer computes it."""

from collections.abc import Sequence

from nlpeval.core.measure import Measure
from nlpeval.metrics.answers.explanation import SIDES
from nlpeval.metrics.bleu import score as bleu
from nlpeval.metrics.common import overlap
from nlpeval.metrics.common.explanation import Explanation, Link, Mark, MarkedText, Marking
from nlpeval.metrics.common.formula import Calculation
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.explaining import explain_segment
from nlpeval.metrics.registry import parse_spec
from nlpeval.metrics.rouge.score import aligned
from nlpeval.tasks.qna.scoring import BLEU_ORDERS, ROUGE_BETA, tokenised

_KEY = {**overlap.SHARED_KEY, Mark.MATCHED: "in the common subsequence"}
_PLAIN_BLEU = "bleu:smooth=none:effective=false:tokenize=none:nfc=false"


def explain_qna_answer(
    metric: str, measure: Measure, answer: str, references: Sequence[str]
) -> Explanation | None:
    """Explain one answer's score, given its one-row measure. Answerability has no explanation."""
    candidate, *gold = map(tokenised, [answer, *references])
    if metric == "rougel":
        return _rouge_l(measure, candidate.split(" "), [text.split(" ") for text in gold])
    order = BLEU_ORDERS.get(metric)
    return _bleu(measure, Corpus([[candidate]], [gold]), order) if order else None


def _rouge_l(measure: Measure, candidate: list[str], references: list[list[str]]) -> Explanation:
    """Explain ROUGE-L, showing the reference with the best recall.

    The precision is the best over all references, so it may come from another reference.
    """
    alignments = [(aligned(candidate, reference), reference) for reference in references]
    longest = max(len(pairs) for pairs, _ in alignments)
    pairs, reference = max(alignments, key=lambda each: len(each[0]) / len(each[1]))
    shared, given, wanted = len(pairs), len(candidate), len(reference)
    calculation = Calculation(β=ROUGE_BETA, candidate_total=given, reference_total=wanted)
    calculation.add("precision", "shared / candidate_total", shared=longest)
    calculation.add("recall", "shared / reference_total", shared=shared)
    calculation.add("ROUGE-L", overlap.F_BETA)
    links = {Link(*pair): "" for pair in pairs}
    answer, gold = overlap.marked_links(candidate, reference, links)
    texts = [MarkedText("Answer", answer), MarkedText("Gold", gold)]
    cause = overlap.weaker_side(shared, given, wanted, "token", SIDES, ROUGE_BETA**2)
    if candidate == [""]:
        cause = "The query has an answer, but the system gave none."
    marking = Marking("Tokens", texts, _KEY, list(links))
    return Explanation.of(measure, cause, calculation.steps, [marking])


def _bleu(measure: Measure, corpus: Corpus, order: int) -> Explanation:
    """Explain one answer's BLEU, with zero counts replaced by the official tiny constants."""
    plain = explain_segment(parse_spec(f"{_PLAIN_BLEU}:order={order}"), corpus, 0, 0)
    matches, totals = (counts[:order].tolist() for counts in bleu.counts(measure.totals()))
    brevity, cause, note = plain.steps[0], plain.cause, ""
    if not all(matches):
        cause = f"No {matches.index(0) + 1}-gram matches, so the score is almost 0."
        note = "the official scorer replaces 0 with a tiny number"
    pairs = zip(matches, totals, strict=True)
    precisions = " * ".join(f"({hits or 1e-15:g} / {total or 1e-9:g})" for hits, total in pairs)
    calculation = Calculation(brevity=brevity.value)
    calculation.add("precision", f"({precisions}) ** (1 / {order})", note)
    calculation.add(measure.title, "100 * brevity * precision")
    return Explanation.of(measure, cause, [brevity, *calculation.steps], plain.evidence)
