"""The official scorer's ROUGE-L, BLEU and answerability."""

from collections.abc import Mapping, Sequence
from functools import partial
from unicodedata import normalize

import numpy as np

from nlpeval.checks.outputs.suites import AnswerChecks
from nlpeval.core.evaluation import System
from nlpeval.core.measure import Display, Interval, Measure, mean_of
from nlpeval.metrics.bleu import score as bleu
from nlpeval.metrics.corpus import Corpus, encode
from nlpeval.metrics.rouge.score import common_subsequences
from nlpeval.tasks.common.features import flags
from nlpeval.tasks.qna.reading import NO_ANSWER, has_answer
from nlpeval.text.pipeline import english_tokens
from nlpeval.utils.arrays import Floats, Mask, f_score, ratio

_Texts = Sequence[str | None]  # `None` where one is missing.
_ORDERS = 4
_SIGNATURE = "scorer:msmarco|tok:spacy|case:lc"
ROUGE_BETA = 1.2
_REASON = "none of these queries has an answer"


def score_systems(
    candidates: Mapping[str, _Texts],
    references: Sequence[Sequence[str]],
    queries: Sequence[str] | None = None,
) -> list[System]:
    answerable = np.array([has_answer(answers) for answers in references])
    corpus = Corpus(
        [[tokenised(text) for text in texts] for texts in candidates.values()],
        [[tokenised(text) for text in answers or [""]] for answers in references],
    )
    rouges = _rouge_l(corpus)
    counts = bleu.statistics(corpus, corpus.tokens("none"), _ORDERS) * answerable[:, None]
    systems, checks = [], AnswerChecks(references, questions=queries)
    for (name, texts), rouge, stats in zip(candidates.items(), rouges, counts, strict=True):
        answered = _answered(answerable, texts)
        measures = {
            "rougel": mean_of(
                "ROUGE-L", rouge, counts=answerable, signature=_SIGNATURE, reason=_REASON
            ),
            **{f"bleu{order}": _bleu(stats, order) for order in range(1, _ORDERS + 1)},
            "f1": _answerability(answerable, answered),
        }
        features = {"abstained": flags(text == NO_ANSWER for text in texts)}
        outputs = {"answer": [text or "" for text in texts]}
        systems.append(
            System(
                name=name,
                measures=measures,
                outputs=outputs,
                describe=features.copy,
                row_measure=mean_of("Answerability", answered == answerable),
                check=partial(_flags, checks, outputs["answer"]),
            )
        )
    return systems


def _flags(checks: AnswerChecks, answers: Sequence[str]) -> dict[str, Mask]:
    return checks.flags(answers, blank=[not text.strip() for text in answers])


def tokenised(text: str | None) -> str:
    if text is None or text == NO_ANSWER:
        return ""
    return " ".join(token.strip().lower() for token in english_tokens(normalize("NFC", text)))


def _rouge_l(corpus: Corpus) -> Floats:
    """By system and query. The best precision and the best recall may be of two references."""
    # The official scorer splits at single spaces, so a run of them leaves empty tokens.
    tokens = encode(text.split(" ") for text in corpus.texts)
    common = common_subsequences(corpus, tokens)
    candidate_lengths, reference_lengths = corpus.sides(tokens.lengths)
    precision = np.maximum.reduceat(
        common / candidate_lengths[:, corpus.owner], corpus.first[:-1], axis=1
    )
    recall = np.maximum.reduceat(common / reference_lengths, corpus.first[:-1], axis=1)
    return f_score(precision, recall, ROUGE_BETA)


def _bleu(stats: Floats, order: int) -> Measure:
    """Unsmoothed but for the official scorer's two tiny constants."""

    def finish(pooled: Floats) -> Floats:
        matches, totals = (part[..., :order] for part in bleu.counts(pooled))
        mean = ((matches + 1e-15) / (totals + 1e-9)).prod(axis=-1) ** (1 / order)
        return np.where(pooled[..., 1] > 0, 100 * bleu.brevity_penalty(pooled) * mean, np.nan)

    return Measure(Display(f"BLEU-{order}", signature=_SIGNATURE, reason=_REASON), stats, finish)


def _answered(answerable: Mask, texts: _Texts) -> Mask:
    """A missing candidate is wrong either way."""
    missing = [text is None for text in texts]
    return np.where(missing, ~answerable, [text != NO_ANSWER for text in texts])


def _answerability(answerable: Mask, answered: Mask) -> Measure:
    """F1 of "has an answer". A row is: a hit, answerable, answered, rightly left unanswered."""
    columns = [answerable & answered, answerable, answered, ~answerable & ~answered]

    def finish(totals: Floats) -> Floats:
        hits, wanted, given, _ = np.moveaxis(totals, -1, 0)
        return 100 * f_score(ratio(hits, given, 1), ratio(hits, wanted, 1))

    return Measure(
        Display("Answerability F1", signature="positive:answerable"),
        np.column_stack(columns).astype(float),
        finish,
        scores_rows=False,
        interval=Interval(
            unseen=np.array([[1, 1, 1, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], float)
        ),
    )
