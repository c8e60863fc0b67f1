"""The official scorer's ROUGE-L, BLEU and answerability F1."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from unicodedata import normalize

import numpy as np

from nlpeval.checks.outputs.suites import AnswerChecks
from nlpeval.core.evaluation import System
from nlpeval.core.measure import SKEWED_PERCENT, Display, Interval, Measure, mean_of
from nlpeval.metrics.bleu import score as bleu
from nlpeval.metrics.corpus import Corpus, encode
from nlpeval.metrics.rouge.score import common_subsequences
from nlpeval.tasks.common.features import flags
from nlpeval.tasks.qna.reading import NO_ANSWER, has_answer
from nlpeval.text.pipeline import english_tokens
from nlpeval.utils.arrays import Floats, Mask, f_score, ratio

Answers = Sequence[str | None]  # One system's answers, with `None` for a missing one.
BLEU_ORDERS = {f"bleu{order}": order for order in range(1, 5)}  # By the metric's key.
ROUGE_BETA = 1.2
_SIGNATURE = "scorer:msmarco|tok:spacy|case:lc"
_REASON = "none of these queries has an answer"
# The statistics of answerability F1 for a true positive, a false negative, a false positive and a
# true negative.
_OUTCOMES = np.array([[1, 1, 1, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], float)


def score_systems(
    candidates: Mapping[str, Answers], references: Sequence[Sequence[str]], queries: Sequence[str]
) -> Iterator[System]:
    """Yield each system with its measures. Unanswerable queries count only in answerability F1."""
    answerable = np.array([has_answer(answers) for answers in references])
    corpus = Corpus(
        [[tokenised(text) for text in texts] for texts in candidates.values()],
        [[tokenised(text) for text in answers or [""]] for answers in references],
    )
    counts = bleu.statistics(corpus, corpus.tokens("none"), len(BLEU_ORDERS)) * answerable[:, None]
    checks = AnswerChecks(references, questions=queries)
    for (name, texts), rouge, stats in zip(candidates.items(), _rouge(corpus), counts, strict=True):
        abstained, shown = [text == NO_ANSWER for text in texts], [text or "" for text in texts]
        # A missing candidate is wrong whether or not the query has an answer.
        answered = ~np.where([text is None for text in texts], answerable, abstained)
        rouge_l = mean_of("ROUGE-L", rouge, counts=answerable, signature=_SIGNATURE, reason=_REASON)
        bleus = {key: _bleu(stats, order) for key, order in BLEU_ORDERS.items()}
        yield System(
            name=name,
            measures={"rougel": rouge_l, **bleus, "f1": _answerability(answerable, answered)},
            outputs={"answer": shown},
            describe={"abstained": flags(abstained)}.copy,
            row_measure=mean_of("Answerability", answered == answerable),
            check=partial(checks.flags, shown, blank=[not text.strip() for text in shown]),
        )


def tokenised(text: str | None) -> str:
    """Return a text as the official scorer sees it: spaCy's tokens, in lower case."""
    if text is None or text == NO_ANSWER:
        return ""
    return " ".join(token.strip().lower() for token in english_tokens(normalize("NFC", text)))


def _rouge(corpus: Corpus) -> Floats:
    """Return ROUGE-L by system and query. Precision and recall each use their best reference."""
    # The official scorer splits at single spaces, so several in a row leave empty tokens.
    tokens = encode(text.split(" ") for text in corpus.texts)
    common = common_subsequences(corpus, tokens)
    candidate_lengths, reference_lengths = corpus.sides(tokens.lengths)
    precision, recall = common / candidate_lengths[:, corpus.owner], common / reference_lengths
    return f_score(precision[corpus.best(precision)], recall[corpus.best(recall)], ROUGE_BETA)


def _bleu(stats: Floats, order: int) -> Measure:
    """Return corpus BLEU, with no smoothing except the official scorer's two tiny constants."""

    def finish(pooled: Floats) -> Floats:
        matches, totals = (part[..., :order] for part in bleu.counts(pooled))
        mean = ((matches + 1e-15) / (totals + 1e-9)).prod(axis=-1) ** (1 / order)
        return np.where(pooled[..., 1] > 0, 100 * bleu.brevity_penalty(pooled) * mean, np.nan)

    display = Display(f"BLEU-{order}", signature=_SIGNATURE, reason=_REASON)
    return Measure(display, stats, finish, interval=SKEWED_PERCENT)


def _answerability(answerable: Mask, answered: Mask) -> Measure:
    """Return the F1 of predicting that a query has an answer."""

    def finish(totals: Floats) -> Floats:
        hits, gold, predicted, _ = np.moveaxis(totals, -1, 0)
        return 100 * f_score(ratio(hits, predicted, 1), ratio(hits, gold, 1))

    display = Display("Answerability F1", signature="positive:answerable")
    columns = [answerable & answered, answerable, answered, ~answerable & ~answered]
    stats = np.column_stack(columns).astype(float)
    return Measure(display, stats, finish, scores_rows=False, interval=Interval(unseen=_OUTCOMES))
