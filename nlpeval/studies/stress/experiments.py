"""BLEU on the failure cases: why it passes or fails one, and the experiments that vary one."""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from nlpeval.metrics.bleu import score as corpus_bleu
from nlpeval.metrics.bleu.explanation import BleuExplanation, Status
from nlpeval.metrics.explaining import sentence_bleu
from nlpeval.studies.stress.contrasts import Contrast, Verdict, verdict
from nlpeval.studies.stress.perturbations import shuffled
from nlpeval.utils.wording import figure, joined

SHUFFLE_STEPS = range(0, 101, 10)
_SHUFFLES = 20


def _unclipped(bleu: BleuExplanation) -> float:
    """Return sentence BLEU without clipping, so that every repeat of a matching n-gram counts."""
    matches = [
        sum(gram.status is not Status.UNMATCHED for gram in bleu.ngrams(order.n))
        for order in bleu.orders
    ]
    totals = [order.total for order in bleu.orders]
    stats = np.array([bleu.candidate_length, bleu.reference_length, *matches, *totals], float)
    return float(corpus_bleu.score(stats, "exp", bleu.effective))


def bleu_verdict(contrast: Contrast, scores: Sequence[BleuExplanation]) -> str:
    """Say whether BLEU ranks the acceptable candidates above the wrong ones, and why.

    If it does, name each part of BLEU (such as clipping) without which it would not.
    """

    def judged_by(score: Callable[[BleuExplanation], float]) -> Verdict:
        return verdict(contrast, np.array(list(map(score, scores))))

    final = judged_by(lambda bleu: bleu.score)
    acceptable, wrong = map(figure, final.rivals)
    if final.outcome == "ties":
        return f"BLEU ties: a wrong candidate and an acceptable one both get {wrong}."
    if final.outcome != "passes":
        return f"BLEU fails: a wrong candidate gets {wrong}, and an acceptable one {acceptable}."
    without = {
        "longer n-grams": judged_by(lambda bleu: bleu.orders[0].cumulative),
        "the brevity penalty": judged_by(lambda bleu: bleu.geometric_mean),
        "clipping": judged_by(_unclipped),
    }
    passes = f"BLEU passes, {acceptable} to {wrong}"
    if needed := {part: each for part, each in without.items() if each.outcome != "passes"}:
        parts = [
            f"{part} (else it {each.outcome}, {_rival_scores(each)})"
            for part, each in needed.items()
        ]
        return f"{passes}, thanks to {joined(parts)}."
    if (tally := _rival_scores(without["clipping"])) != _rival_scores(final):
        return f"{passes}. Without clipping it would still pass, {tally}."
    return f"{passes}."


def _rival_scores(judged: Verdict) -> str:
    return " to ".join(map(figure, judged.rivals))


def shuffles(sentence: str) -> dict[int, list[BleuExplanation]]:
    """Score several random shuffles of a sentence for each percentage of words moved."""
    words = sentence.split()
    return {
        step: sentence_bleu(
            [" ".join(shuffled(words, step / 100, Random(seed))) for seed in range(_SHUFFLES)],
            [sentence],
        )
        for step in SHUFFLE_STEPS
    }


def repeats(word: str, references: Sequence[str], most: int) -> list[BleuExplanation]:
    """Score the word on its own, then repeated twice, and so on up to `most` times."""
    return sentence_bleu([" ".join([word] * count) for count in range(1, most + 1)], references)


def fragments(references: Sequence[str]) -> list[BleuExplanation]:
    """Score the first reference's first word, then its first two words, and so on."""
    words = references[0].split()
    return sentence_bleu([" ".join(words[:size]) for size in range(1, len(words) + 1)], references)
