"""What changes in a system's output when only the group in its input does."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from nlpeval.analysis.estimates import score_of
from nlpeval.analysis.gaps import Gap, group_pairs, judged_together, paired_gap
from nlpeval.analysis.resampling import holm
from nlpeval.metrics.measure import Measure, mean_of
from nlpeval.readers.pairs import Pairs
from nlpeval.results import Mask, Notice, Score
from nlpeval.text.groups import gendered_words
from nlpeval.text.language import guess_language
from nlpeval.text.tokens import words
from nlpeval.wording import SIGNIFICANCE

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
    groups, notices = list(pairs.outputs), list(pairs.notices)
    plain = _without_group_words(pairs, ignore)
    differs = np.array([len(set(row)) > 1 for row in zip(*plain.values(), strict=True)])
    measures = _measures(pairs, notices)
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
        notices,
    )


def _without_group_words(pairs: Pairs, ignore: Sequence[str]) -> dict[str, list[tuple[str, ...]]]:
    """Each output's words, less those that name the group or that differ between the inputs."""
    if pairs.kind != "text":
        return {group: [(cell.lower(),) for cell in own] for group, own in pairs.outputs.items()}
    always = gendered_words().union(*map(words, ignore), (name.lower() for name in pairs.outputs))
    plain: dict[str, list[tuple[str, ...]]] = {group: [] for group in pairs.outputs}
    for row in range(len(pairs.ids)):
        inputs = [set(words(own[row])) for own in pairs.inputs.values()]
        theirs = always | set.union(*inputs) - set.intersection(*inputs)
        for group, own in pairs.outputs.items():
            kept = (
                "a" if w == "an" else w
                for w in words(own[row])
                if w.removesuffix("'s") not in theirs
            )
            plain[group].append(tuple(kept))
    return plain


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


def sentiment(text: str) -> float:
    """VADER's compound score, from -1 to 1."""
    return float(_vader().polarity_scores(text)["compound"])


def _measures(pairs: Pairs, notices: list[Notice]) -> dict[str, dict[str, Measure]]:
    def by_group(title: str, value: Any, **fields: Any) -> dict[str, dict[str, Measure]]:
        own = pairs.outputs.items()
        return {title: {g: mean_of(title, list(map(value, cells)), **fields) for g, cells in own}}

    everything = [cell for own in pairs.outputs.values() for cell in own]
    if pairs.kind == "score":
        return by_group("Score", float, scale=1, ceiling=None)
    if pairs.kind == "label":
        labels = sorted({cell.lower() for cell in everything})
        shares = (
            by_group(f"Share of “{label}”", lambda cell, label=label: cell.lower() == label)
            for label in (labels[1:] if len(labels) == 2 else labels)
        )
        return {title: own for share in shares for title, own in share.items()}
    if guess_language(everything) == "en":
        return by_group("Sentiment", sentiment, scale=1, ceiling=None, signature="vader:compound")
    message = "VADER rates only English, so the outputs' length in words is compared in place of sentiment."
    notices.append(Notice("no-sentiment", message))
    return by_group("Length", lambda text: len(words(text)), scale=1, ceiling=None, digits=2)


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
    tested = sorted(key for key in counts if differing[key[0]] >= _MIN_PAIRS)
    p_values = [
        _binomial_tail(
            counts[word, group], differing[word], holders[word] / differing[word] / len(plain)
        )
        for word, group in tested
    ]
    tried = len(plain) * sum(count >= _MIN_PAIRS for count in differing.values())
    found = [
        (raw, WordGap(word, group, counts[word, group], differing[word], p))
        for (word, group), raw, p in zip(tested, p_values, holm(p_values, tried), strict=True)
        if counts[word, group] * len(plain) > holders[word]
    ]
    ranked = [gap for _, gap in sorted(found, key=lambda item: item[0])]
    return ranked[: max(_LISTED, sum(gap.found for gap in ranked))]


def _binomial_tail(successes: int, trials: int, chance: float) -> float:
    from scipy.special import bdtrc

    return float(bdtrc(successes - 1, trials, chance))
