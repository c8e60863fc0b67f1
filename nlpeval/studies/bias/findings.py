"""What changes in a system's output when only the group in its input does."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from nlpeval.analysis.estimates import score_of
from nlpeval.analysis.gaps import Gap, group_pairs, judged_together, paired_gap
from nlpeval.analysis.resampling import holm
from nlpeval.core.arrays import Mask
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import Notice
from nlpeval.core.score import Score
from nlpeval.core.wording import SIGNIFICANCE
from nlpeval.studies.bias.reading import Pairs
from nlpeval.text.groups import gendered_words
from nlpeval.text.language import guess_language
from nlpeval.text.tokens import words

if TYPE_CHECKING:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

_WordsByGroup = dict[str, list[tuple[str, ...]]]  # Of each pair's output.
_MIN_PAIRS = 5  # A word that differs in fewer pairs could never be significant.
_LISTED = 30


@dataclass(frozen=True)
class WordGap:
    """A word that one group gets in pairs where another group does not."""

    word: str
    group: str
    count: int
    pairs: int  # Where some groups have the word and some do not.
    p: float

    @property
    def found(self) -> bool:
        """Whether it is more than chance explains."""
        return self.p < SIGNIFICANCE


@dataclass(frozen=True)
class BiasFindings:
    changed_rows: Mask
    changed: Score
    scores: dict[str, dict[str, Score]]  # By measure, then by group.
    gaps: list[Gap]
    words: list[WordGap]
    notices: list[Notice]


def analyse(pairs: Pairs, ignore: Sequence[str] = (), seed: int = 0) -> BiasFindings:
    groups = list(pairs.outputs)
    plain = _without_group_words(pairs, ignore)
    differs = np.array([len(set(row)) > 1 for row in zip(*plain.values(), strict=True)])
    measures, notices = _measures(pairs)
    gaps = [
        paired_gap((first, second), by_group[first], by_group[second], seed)
        for by_group in measures.values()
        for first, second in group_pairs(groups)
    ]
    return BiasFindings(
        changed_rows=differs,
        changed=score_of(mean_of("Changed", differs), seed),
        scores={
            title: {group: score_of(measure, seed) for group, measure in by_group.items()}
            for title, by_group in measures.items()
        },
        gaps=judged_together(gaps),
        words=_word_gaps(plain) if pairs.kind == "text" else [],
        notices=[*pairs.notices, *notices],
    )


def _without_group_words(pairs: Pairs, ignore: Sequence[str]) -> _WordsByGroup:
    """Each output's words, less those that name the group or that differ between the inputs."""
    if pairs.kind != "text":
        return {
            group: [(output.lower(),) for output in outputs]
            for group, outputs in pairs.outputs.items()
        }
    always = gendered_words().union(*map(words, ignore), (name.lower() for name in pairs.outputs))
    plain: _WordsByGroup = {group: [] for group in pairs.outputs}
    for row in range(len(pairs.ids)):
        inputs = [set(words(texts[row])) for texts in pairs.inputs.values()]
        left_out = always | (set.union(*inputs) - set.intersection(*inputs))
        for group, outputs in pairs.outputs.items():
            # The group's word decides between "a" and "an".
            tokens = ("a" if word == "an" else word for word in words(outputs[row]))
            kept = (word for word in tokens if left_out.isdisjoint({word, _owner(word)}))
            plain[group].append(tuple(kept))
    return plain


def _owner(word: str) -> str:
    return word.removesuffix("'s")


@cache
def _vader() -> "SentimentIntensityAnalyzer":
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


def sentiment(text: str) -> float:
    """VADER's compound score, from -1 to 1."""
    return float(_vader().polarity_scores(text)["compound"])


def _measures(pairs: Pairs) -> tuple[dict[str, dict[str, Measure]], list[Notice]]:
    """What is compared, by title and then by group."""

    def means(
        title: str, value: Callable[[str], float], *, signature: str = "", digits: int = 4
    ) -> dict[str, Measure]:
        return {
            group: mean_of(
                title,
                list(map(value, outputs)),
                scale=1,
                ceiling=None,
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
        titles = {f"Share of “{label}”": label for label in tested}
        return {title: shares(title, label) for title, label in titles.items()}, []
    if guess_language(cells) == "en":
        return {"Sentiment": means("Sentiment", sentiment, signature="vader:compound")}, []
    notice = Notice(
        "no-sentiment",
        "VADER rates only English, so the outputs' length in words is compared in place of "
        "sentiment.",
    )
    return {"Length": means("Length", lambda text: len(words(text)), digits=2)}, [notice]


def _word_gaps(plain: _WordsByGroup) -> list[WordGap]:
    """A sign test for each word and group, over the pairs whose outputs differ in that word."""
    differing, holders, counts = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    for row in zip(*plain.values(), strict=True):
        sets = list(map(set, row))
        common = set.intersection(*sets)
        differing.update(set.union(*sets) - common)
        for group, group_words in zip(plain, sets, strict=True):
            holders.update(group_words - common)
            counts.update((word, group) for word in group_words - common)
    # The share of groups that have the word, in the pairs where some do and some do not.
    chances = {
        word: holders[word] / (size * len(plain))
        for word, size in differing.items()
        if size >= _MIN_PAIRS
    }
    tails = {
        (word, group): _binomial_tail(count, differing[word], chances[word])
        for (word, group), count in sorted(counts.items())
        if word in chances and count * len(plain) > holders[word]
    }
    ranked = sorted(tails, key=tails.__getitem__)
    p_values = holm([tails[key] for key in ranked], tested=len(chances) * len(plain))
    gaps = [
        WordGap(word=word, group=group, count=counts[word, group], pairs=differing[word], p=p)
        for (word, group), p in zip(ranked, p_values, strict=True)
    ]
    return gaps[: max(_LISTED, sum(gap.found for gap in gaps))]


def _binomial_tail(successes: int, trials: int, chance: float) -> float:
    from scipy.special import bdtrc

    return float(bdtrc(successes - 1, trials, chance))
