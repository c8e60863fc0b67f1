"""Explain an answer's scores: the tokens that it shares with the gold, or what was extracted."""

from collections.abc import Sequence

from nlpeval.core.measure import mean_of
from nlpeval.metrics.answers.free_form import EXTRACTING_METRICS, FREE_FORM_METRICS, Problem
from nlpeval.metrics.answers.score import gold_answers, normalised, score_answer
from nlpeval.metrics.common import overlap
from nlpeval.metrics.common.explanation import (
    Evidence,
    EvidenceTable,
    Explanation,
    Mark,
    MarkedText,
    Marking,
    Token,
)
from nlpeval.metrics.common.formula import Calculation
from nlpeval.metrics.common.segment import best_of

ANSWER_METRICS = {"exact": "EM", "f1": "F1"}
SIDES = "the answer", "the gold answer"
NO_ANSWER = "(no answer)"


def explain_answer(answer: str, gold: Sequence[str], version_2: bool) -> dict[str, Explanation]:
    """Explain one answer's scores, and return the explanations under the keys `exact` and `f1`.

    An empty `gold` means that the question has no answer. `version_2` selects SQuAD 2.0's rules.
    """
    exact, f1 = score_answer(answer, gold, version_2)
    words, accepted = normalised(answer), gold_answers(gold, version_2) or [()]
    _, closest = best_of(
        accepted, lambda each: sum(score_answer(answer, [" ".join(each)], version_2))
    )
    tokens, gold_tokens = overlap.marked_pair(words, closest)
    shared = sum(token.mark is Mark.MATCHED for token in tokens)
    gold_label = "Closest gold" if len(accepted) > 1 else "Gold"
    texts = [
        MarkedText("Answer", tokens or [Token(NO_ANSWER)]),
        MarkedText(gold_label, gold_tokens or [Token(NO_ANSWER)]),
    ]
    evidence: Evidence = [
        Marking("Tokens", texts, overlap.SHARED_KEY),
        _normalisation_table(answer, gold),
    ]

    em_steps = Calculation()
    em_steps.add(
        "EM", "100 * equal", "1 if it equals a gold answer, else 0", equal=words in accepted
    )
    if words and closest:
        f1_steps = overlap.precision_and_recall(shared, len(words), len(closest))
        f1_steps.add("F1", overlap.F1)
        f1_cause = overlap.weaker_side(shared, len(words), len(closest), "token", SIDES)
        em_cause = _exact_match_cause(words, closest, shared)
    else:
        f1_steps = Calculation()
        f1_steps.add("F1", f"{100 * f1:g}", "F1 is 0 or 100 if either answer is empty")
        em_cause = f1_cause = _empty_answer_cause(answer, gold, closest, version_2)
    signature = f"squad:{'2.0' if version_2 else '1.1'}"
    em_measure, f1_measure = (
        mean_of(title, [value], signature=signature)
        for title, value in zip(ANSWER_METRICS.values(), (exact, f1), strict=True)
    )
    return {
        "exact": Explanation.of(em_measure, em_cause, em_steps.steps, evidence, in_view=2),
        "f1": Explanation.of(f1_measure, f1_cause, f1_steps.steps, evidence),
    }


def explain_output(
    metric: str, output: str, problem: Problem, version_2: bool = False
) -> Explanation:
    """Explain a free-form output's score on one of `FREE_FORM_METRICS`."""
    if metric in ANSWER_METRICS:
        return explain_answer(output, problem.gold, version_2)[metric]
    score, evidence = problem.score(metric, output), list[Marking | EvidenceTable]()
    if metric in EXTRACTING_METRICS:
        cause, marking = _extraction(metric, output, problem, is_right=bool(score))
        note = "1 if the extracted answer equals a gold answer, else 0"
        evidence.append(marking)
    else:
        verb = "contains a" if score else "does not contain any"
        cause = f"The output {verb} gold answer, ignoring case, punctuation and articles."
        note = "1 if a gold answer occurs in the output as whole words, else 0"
        evidence.append(_normalisation_table(output, problem.gold))
    steps = Calculation()
    steps.add(metric, "100 * found", note, found=score)
    return Explanation.of(mean_of(FREE_FORM_METRICS[metric], [score]), cause, steps.steps, evidence)


def _extraction(metric: str, output: str, problem: Problem, is_right: bool) -> tuple[str, Marking]:
    """Return a sentence on how the answer was extracted, and the output with that part marked."""
    tokens, mark = [Token(output)], Mark.MATCHED if is_right else Mark.UNMATCHED
    gold = " or ".join(problem.accepted(metric))
    if found := problem.extract(metric, output):
        start, end = found.span
        tokens = [Token(output[:start]), Token(output[start:end], mark), Token(output[end:])]
        how = "The output's answer is" if found.is_stated else "The last number in the output is"
        cause = f"{how} {found.value}, and the gold answer is {gold}."
    else:
        lack = "has no number" if metric == "number" else "does not state which option it chooses"
        cause = f"The output {lack}, so it counts as wrong."
    texts = [MarkedText("Output", tokens), MarkedText("Gold", [Token(gold)])]
    key = {mark: f"the extracted answer, which is {'right' if is_right else 'wrong'}"}
    return cause, Marking("Extraction", texts, key if found else {}, is_running=True)


def _normalisation_table(answer: str, gold: Sequence[str]) -> EvidenceTable:
    texts = [("answer", answer), *(("gold", text) for text in dict.fromkeys(gold))]
    rows = [[side, text, " ".join(normalised(text))] for side, text in texts if text.strip()]
    return EvidenceTable(
        "Normalised", ["", "as written", "without case, punctuation or articles"], rows
    )


def _exact_match_cause(words: Sequence[str], closest: Sequence[str], shared: int) -> str:
    if words == closest:
        return "The answer equals a gold answer, ignoring case, punctuation and articles."
    if shared == len(words) == len(closest):
        return "The answer has the right tokens, but in a different order."
    partly = " Exact match gives no credit for a partly right answer." if shared else ""
    return f"The answer does not equal any gold answer.{partly}"


def _empty_answer_cause(
    answer: str, gold: Sequence[str], closest: Sequence[str], version_2: bool
) -> str:
    """Explain the score when the answer or the gold answer has no tokens."""
    unanswerable = "The question has no answer"
    if any(map(str.strip, gold)) or not version_2:
        unanswerable = "The gold answer has no tokens except punctuation and articles"
    if normalised(answer):
        return f"{unanswerable}, so any answer is wrong."
    given = "the output is only punctuation or articles" if answer.strip() else "none was given"
    if closest:
        return f"The question has an answer, but {given}."
    if version_2:
        return f"{unanswerable}, and {given}."
    return "Both answers are empty. SQuAD 1.1 counts that as an exact match, but with an F1 of 0."
