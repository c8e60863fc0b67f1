"""Comparing the groups' outputs: their mean scores, their labels or their words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from nlpeval.analysis.slices.gaps import Gap, correct_gaps, group_pairs, paired_gap
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.score import Score
from nlpeval.studies.bias.group_words.rules import ComparedOutputs, remove_group_words
from nlpeval.studies.bias.reading import ABSENT, Pairs
from nlpeval.studies.bias.sign_tests import WordGap, share_error_rate, sign_tests
from nlpeval.studies.study import NO_ROWS
from nlpeval.text.tokens import words
from nlpeval.utils.arrays import Mask

if TYPE_CHECKING:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

BLANK = "The percentage of blank outputs"  # The title of a measure.


@dataclass(frozen=True)
class GroupMean:
    """One group's mean score, sentiment or length, or its share of one label."""

    group: str
    measure: Measure
    score: Score
    label: str | None

    @property
    def count(self) -> int:
        """The number of outputs that this mean is computed from."""
        return int(self.measure.counted().sum())


@dataclass(frozen=True)
class BiasFindings:
    """The results of all the tests on a set of counterfactual pairs.

    Attributes:
        compared: The outputs, without the words that name a group.
        changed_rows: Whether these outputs differ between the groups, for each pair.
        changed: The percentage of pairs whose outputs differ.
        means: Each group's mean. For labels, there is one for each label and group.
        gaps: The tested differences between the groups' means, the most significant first.
        words: The tested words, the most significant first.
    """

    compared: ComparedOutputs
    changed_rows: Mask
    changed: Score
    means: Sequence[GroupMean] = ()
    gaps: Sequence[Gap] = ()
    words: Sequence[WordGap] = ()


@cache
def _vader() -> "SentimentIntensityAnalyzer":
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


def sentiment(text: str) -> float:
    """Return VADER's compound sentiment score, from -1 to 1."""
    return float(_vader().polarity_scores(text)["compound"])


def analyse(
    pairs: Pairs,
    *,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    seed: int = 0,
    rate: Callable[[str], float] = sentiment,
) -> BiasFindings:
    """Test whether the outputs differ between the groups.

    Args:
        pairs: The counterfactual pairs.
        ignore: More words to leave out of texts.
        keep: Words to compare although they seem to name a group.
        seed: The seed of the intervals and the randomisation tests.
        rate: Returns the sentiment of an English text. A caller can pass a cached function.
    """
    if not pairs.ids:
        return BiasFindings(ComparedOutputs({}), np.zeros(0, bool), Score(None, reason=NO_ROWS))
    compared, is_text = ComparedOutputs(pairs.outputs), pairs.kind == "text"
    if is_text:
        compared = remove_group_words(pairs, ignore, keep)
    rows = list(map(pairs.compared, range(len(pairs.ids))))
    tokens = [
        {g: tuple(words(compared.outputs[g][n])) if is_text else (row[g].lower(),) for g in row}
        for n, row in enumerate(rows)
    ]
    differs = np.array([len(set(pair.values())) > 1 for pair in tokens])

    def measure(group: str, label: str | None) -> Measure:
        outputs, counts = compared.outputs[group], [group in row for row in rows]
        mean = partial(mean_of, scale=1, is_bounded=False, counts=counts)
        if label is not None:
            is_label = [output.lower() == label for output in outputs]
            return mean_of(f"Share of “{label}”", is_label, counts=counts)
        if pairs.kind == "score":
            return mean("Score", [0 if cell == ABSENT else float(cell) for cell in outputs])
        if compared.language == "en":
            return mean("Sentiment", list(map(rate, outputs)), signature="vader:compound")
        return mean("Length", [len(words(text)) for text in outputs], digits=2)

    means: list[GroupMean] = []
    gaps: list[Gap] = []
    for label in _labels(pairs) if pairs.kind == "label" else [None]:
        by_group = {group: measure(group, label) for group in compared.outputs}
        means += (GroupMean(g, each, score_of(each, seed), label) for g, each in by_group.items())
        gaps += _gaps(by_group, seed)
    if is_text and any("" in cells for cells in pairs.outputs.values()):
        outputs = {group: np.array(cells, object) for group, cells in pairs.outputs.items()}
        blank = {g: mean_of(BLANK, c == "", counts=c != ABSENT) for g, c in outputs.items()}
        gaps += _gaps(blank, seed)
        differs |= np.any([each.each() > 0 for each in blank.values()], 0) & list(map(bool, rows))
    gaps, word_gaps = correct_gaps(gaps), sign_tests(tokens) if is_text else None
    if word_gaps is not None:
        gaps, word_gaps = share_error_rate(gaps, word_gaps)
    changed = score_of(mean_of("Changed", differs), seed)
    return BiasFindings(compared, differs, changed, means, gaps, word_gaps or ())


def _gaps(by_group: Mapping[str, Measure], seed: int) -> Iterator[Gap]:
    """Test the difference between every two groups, on the pairs in which both have a value."""
    for names in group_pairs(list(by_group)):
        first, second = (by_group[name] for name in names)
        if (shared := first.counted() & second.counted()).any():
            yield paired_gap(names, first.take(shared), second.take(shared), seed)


def _labels(pairs: Pairs) -> list[str]:
    """Return the labels whose frequencies are compared. If there are only two, one is enough."""
    labels = sorted({cell.lower() for cells in pairs.outputs.values() for cell in cells} - {ABSENT})
    return labels[1:] if len(labels) == 2 else labels
