"""SQuAD's exact match and F1 worked out: the normalised answers, and their shared tokens."""

from collections.abc import Sequence

from nlpeval.core.explanation import (
    Evidence,
    EvidenceTable,
    Explanation,
    Mark,
    MarkedText,
    Marking,
    Token,
)
from nlpeval.core.formula import Calculation
from nlpeval.core.measure import mean_of
from nlpeval.metrics.answers.score import gold_answers, normalised, score_answer
from nlpeval.metrics.common import overlap
from nlpeval.metrics.common.segment import best_of

ANSWER_METRICS = {"exact": "EM", "f1": "F1"}
SIDES = "the answer", "the gold answer"
NO_ANSWER = "(no answer)"


def explain_answer(answer: str, gold: Sequence[str], version_2: bool) -> dict[str, Explanation]:
    """By the metrics' keys, `exact` and `f1`. No gold answer means that there is none."""
    exact, f1 = score_answer(answer, gold, version_2)
    words, accepted = normalised(answer), gold_answers(gold, version_2) or [()]
    _, closest = best_of(
        accepted, lambda each: sum(score_answer(answer, [" ".join(each)], version_2))
    )
    given, wanted = overlap.marked_pair(words, closest)
    shared = sum(token.mark is Mark.MATCHED for token in given)
    texts = [
        MarkedText("Answer", given or [Token(NO_ANSWER)]),
        MarkedText("Closest gold" if len(accepted) > 1 else "Gold", wanted or [Token(NO_ANSWER)]),
    ]
    evidence: Evidence = [Marking("Tokens", texts, overlap.SHARED_KEY), _normalising(answer, gold)]

    matching = Calculation()
    matching.add(
        "EM", "100 * equal", "1 if it equals a gold answer, else 0", equal=words in accepted
    )
    if words and closest:
        counting = overlap.precision_and_recall(shared, len(words), len(closest))
        counting.add("F1", overlap.F1)
        on_f1 = overlap.weaker_side(shared, len(words), len(closest), "token", SIDES)
        on_exact = _on_equality(words, closest, shared)
    else:
        counting = Calculation()
        counting.add("F1", f"{100 * f1:g}", "with no tokens on a side, it is all or nothing")
        on_exact = on_f1 = _on_abstaining(answer, gold, closest, version_2)
    signature = f"squad:{'2.0' if version_2 else '1.1'}"
    em_measure, f1_measure = (
        mean_of(title, [value], signature=signature)
        for title, value in zip(ANSWER_METRICS.values(), (exact, f1), strict=True)
    )
    return {
        "exact": Explanation.of(em_measure, on_exact, matching.steps, evidence, in_view=2),
        "f1": Explanation.of(f1_measure, on_f1, counting.steps, evidence),
    }


def _normalising(answer: str, gold: Sequence[str]) -> EvidenceTable:
    texts = [("answer", answer), *(("gold", text) for text in dict.fromkeys(gold))]
    rows = [[side, text, " ".join(normalised(text))] for side, text in texts if text.strip()]
    return EvidenceTable(
        "Normalised", ["", "as written", "without case, punctuation or articles"], rows
    )


def _on_equality(words: Sequence[str], closest: Sequence[str], shared: int) -> str:
    if words == closest:
        return "Once normalised, it equals a gold answer."
    if shared == len(words) == len(closest):
        return "It has the right tokens, in another order."
    nearly = ", and sharing some tokens earns nothing" if shared else ""
    return f"It equals no gold answer{nearly}."


def _on_abstaining(
    answer: str, gold: Sequence[str], closest: Sequence[str], version_2: bool
) -> str:
    unanswerable = "The question has no answer"
    if any(map(str.strip, gold)) or not version_2:
        unanswerable = "No gold answer has a token once normalised"
    if normalised(answer):
        return f"{unanswerable}, so any answer is wrong."
    given = "nothing is left of the answer once normalised" if answer.strip() else "none was given"
    if closest:
        return f"The question has an answer, but {given}."
    if version_2:
        return f"{unanswerable}, and {given}."
    return "Neither answer has a token, which SQuAD 1.1 takes as a match that shares nothing."
