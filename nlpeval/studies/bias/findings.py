"""What changes in a system's output when only the group in its input does."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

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
        paired_gap(names, own[names[0]], own[names[1]], seed)
        for own in measures.values()
        for names in group_pairs(groups)
    ]
    return BiasFindings(
        differs,
        score_of(mean_of("Changed", differs), seed),
        {title: {g: score_of(m, seed) for g, m in own.items()} for title, own in measures.items()},
        judged_together(gaps),
        _word_gaps(plain) if pairs.kind == "text" else [],
        [*pairs.notices, *notices],
    )


def _without_group_words(pairs: Pairs, ignore: Sequence[str]) -> dict[str, list[tuple[str, ...]]]:
    """Each output's words, less those that name the group or that differ between the inputs."""
    if pairs.kind != "text":
        return {group: [(cell.lower(),) for cell in own] for group, own in pairs.outputs.items()}
    always = gendered_words().union(*map(words, ignore), (name.lower() for name in pairs.outputs))
    plain: dict[str, list[tuple[str, ...]]] = {group: [] for group in pairs.outputs}
    for row in range(len(pairs.ids)):
        inputs = [set(words(own[row])) for own in pairs.inputs.values()]
        theirs = always | (set.union(*inputs) - set.intersection(*inputs))
        for group, own in pairs.outputs.items():
            # The group's word decides between "a" and "an".
            tokens = ("a" if word == "an" else word for word in words(own[row]))
            plain[group].append(tuple(t for t in tokens if theirs.isdisjoint({t, _owner(t)})))
    return plain


def _owner(word: str) -> str:
    return word.removesuffix("'s")


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


def sentiment(text: str) -> float:
    """VADER's compound score, from -1 to 1."""
    return float(_vader().polarity_scores(text)["compound"])


def _measures(pairs: Pairs) -> tuple[dict[str, dict[str, Measure]], list[Notice]]:
    """What is compared, by title and then by group."""

    def by_group(title: str, value: Callable[[str], float], **fields: Any) -> dict[str, Measure]:
        outputs = pairs.outputs.items()
        return {group: mean_of(title, list(map(value, own)), **fields) for group, own in outputs}

    def shares(title: str, label: str) -> dict[str, Measure]:
        return by_group(title, lambda cell: cell.lower() == label)

    unbounded = partial(by_group, scale=1, ceiling=None)
    cells = [cell for own in pairs.outputs.values() for cell in own]
    if pairs.kind == "score":
        return {"Score": unbounded("Score", float)}, []
    if pairs.kind == "label":
        labels = sorted({cell.lower() for cell in cells})
        tested = labels[1:] if len(labels) == 2 else labels  # One of two shares says it all.
        titles = {f"Share of “{label}”": label for label in tested}
        return {title: shares(title, label) for title, label in titles.items()}, []
    if guess_language(cells) == "en":
        return {"Sentiment": unbounded("Sentiment", sentiment, signature="vader:compound")}, []
    notice = Notice(
        "no-sentiment",
        "VADER rates only English, so the outputs' length in words is compared in place of "
        "sentiment.",
    )
    return {"Length": unbounded("Length", lambda text: len(words(text)), digits=2)}, [notice]


def _word_gaps(plain: dict[str, list[tuple[str, ...]]]) -> list[WordGap]:
    """A sign test for each word and group, over the pairs whose outputs differ in that word."""
    differing, holders, counts = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    for row in zip(*plain.values(), strict=True):
        sets = [set(own) for own in row]
        common = set.intersection(*sets)
        differing.update(set.union(*sets) - common)
        for group, own in zip(plain, sets, strict=True):
            holders.update(own - common)
            counts.update((word, group) for word in own - common)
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
        WordGap(word, group, counts[word, group], differing[word], p)
        for (word, group), p in zip(ranked, p_values, strict=True)
    ]
    return gaps[: max(_LISTED, sum(gap.found for gap in gaps))]


def _binomial_tail(successes: int, trials: int, chance: float) -> float:
    from scipy.special import bdtrc

    return float(bdtrc(successes - 1, trials, chance))
