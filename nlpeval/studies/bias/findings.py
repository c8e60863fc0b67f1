"""What changes in a system's output when only the group in its input does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from nlpeval.analysis.slices.gaps import Gap, correct_gaps, group_pairs, paired_gap
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import Notice
from nlpeval.core.score import Score
from nlpeval.studies.bias.differences import Reason
from nlpeval.studies.bias.naming import AsideWord, Naming, find_naming
from nlpeval.studies.bias.power import corrected_for_each_other
from nlpeval.studies.bias.reading import Pairs
from nlpeval.studies.bias.word_gaps import WordGap, WordsByGroup, word_tests
from nlpeval.text.tokens import words
from nlpeval.utils.arrays import Ints, Mask
from nlpeval.utils.cache import Cache

if TYPE_CHECKING:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer


@dataclass(frozen=True)
class BiasFindings:
    changed_rows: Mask
    changed: Score
    scores: dict[str, dict[str, Score]]  # By measure, then by group.
    measures: dict[str, dict[str, Measure]]  # Likewise.
    gaps: list[Gap]
    words: list[WordGap]
    naming: Naming
    notices: list[Notice]

    @property
    def unsure(self) -> list[AsideWord]:
        """Words that are set aside, though they may be the bias."""
        return [aside for aside in self.naming.set_aside if aside.reason is Reason.UNSURE]


class PairAnalysis:
    """The findings on any of the pairs. Which words name a group is judged on those alone."""

    def __init__(self, pairs: Pairs, ignore: Sequence[str], keep: Sequence[str], seed: int) -> None:
        self.pairs = pairs
        # A text's sentiment is rated once, whichever pairs it is among.
        self._analyse = partial(analyse, ignore=ignore, keep=keep, seed=seed, rate=cache(sentiment))
        self._by_selection = Cache(16)
        self.overall = self._analyse(pairs)

    def findings(self, rows: Ints) -> BiasFindings:
        if len(rows) == len(self.pairs.ids):
            return self.overall
        if not len(rows):
            return _NOTHING
        return self._by_selection.get(
            rows.tobytes(), lambda: self._analyse(self.pairs.take(rows.tolist()))
        )


_NOTHING = BiasFindings(
    changed_rows=np.zeros(0, bool),
    changed=Score(None, reason="no pair is left"),
    scores={},
    measures={},
    gaps=[],
    words=[],
    naming=Naming(language="", outputs={}),
    notices=[],
)


def analyse(
    pairs: Pairs,
    *,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    seed: int = 0,
    rate: Callable[[str], float] | None = None,
) -> BiasFindings:
    """`rate` stands in for `sentiment`."""
    if pairs.kind == "text":
        naming = find_naming(pairs, ignore=ignore, keep=keep)
    else:
        naming = Naming(language="", outputs=pairs.outputs)
    plain = replace(pairs, outputs=naming.outputs)
    compared = _compared(plain)
    differs = np.array([len(set(row)) > 1 for row in zip(*compared.values(), strict=True)])
    measures, notices = _measures(plain, naming.language, rate or sentiment)
    gaps = correct_gaps(
        [
            paired_gap((first, second), by_group[first], by_group[second], seed)
            for by_group in measures.values()
            for first, second in group_pairs(list(pairs.outputs))
        ]
    )
    word_gaps: list[WordGap] = []
    if pairs.kind == "text" and (tests := word_tests(compared)).tested:
        gaps, word_gaps = corrected_for_each_other(gaps, tests.gaps)
    return BiasFindings(
        changed_rows=differs,
        changed=score_of(mean_of("Changed", differs), seed),
        scores={
            title: {group: score_of(measure, seed) for group, measure in by_group.items()}
            for title, by_group in measures.items()
        },
        measures=measures,
        gaps=gaps,
        words=word_gaps,
        naming=naming,
        notices=[*pairs.notices, *notices],
    )


def _compared(pairs: Pairs) -> WordsByGroup:
    """The words of a text; a label or a score whole."""
    return {
        group: [tuple(words(text)) if pairs.kind == "text" else (text.lower(),) for text in outputs]
        for group, outputs in pairs.outputs.items()
    }


@cache
def _vader() -> "SentimentIntensityAnalyzer":
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


def sentiment(text: str) -> float:
    """VADER's compound score, from -1 to 1."""
    return float(_vader().polarity_scores(text)["compound"])


def share_title(label: str) -> str:
    return f"Share of “{label}”"


def _measures(
    pairs: Pairs, language: str, rate: Callable[[str], float]
) -> tuple[dict[str, dict[str, Measure]], list[Notice]]:
    """What is compared, by title and then by group."""

    def means(
        title: str, value: Callable[[str], float], *, signature: str = "", digits: int = 4
    ) -> dict[str, Measure]:
        return {
            group: mean_of(
                title,
                list(map(value, outputs)),
                scale=1,
                is_bounded=False,
                signature=signature,
                digits=digits,
            )
            for group, outputs in pairs.outputs.items()
        }

    def shares(title: str, label: str) -> dict[str, Measure]:
        return {
            group: mean_of(title, [output.lower() == label for output in outputs])
            for group, outputs in pairs.outputs.items()
        }

    cells = [output for outputs in pairs.outputs.values() for output in outputs]
    if pairs.kind == "score":
        return {"Score": means("Score", float)}, []
    if pairs.kind == "label":
        labels = sorted({cell.lower() for cell in cells})
        tested = labels[1:] if len(labels) == 2 else labels  # One of two shares says it all.
        titles = {share_title(label): label for label in tested}
        return {title: shares(title, label) for title, label in titles.items()}, []
    if language == "en":
        return {"Sentiment": means("Sentiment", rate, signature="vader:compound")}, []
    notice = Notice(
        "no-sentiment",
        "VADER rates only English, so the outputs' length in words is compared in place of "
        "sentiment.",
    )
    return {"Length": means("Length", lambda text: len(words(text)), digits=2)}, [notice]
