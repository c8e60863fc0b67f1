"""The slices that the search tests, and the rows that each of them is compared with.

A slice is compared only with its *peers*: rows of the same test set to which its features apply.
So long answers are compared with other answers, and not with questions that have no answer.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np

from nlpeval.analysis.slices.conditions import MIN_ROWS, conditions
from nlpeval.analysis.slices.other_systems import columns_of_systems
from nlpeval.analysis.slices.partition import is_pool_of_rare_values, numbers_of
from nlpeval.analysis.slices.selection import language_of
from nlpeval.analysis.slices.weakness import WORTH_TESTING_Z, pair_sums, pair_z_scores
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.view import WORD, Condition, Relation, Selection
from nlpeval.text.pipeline import goes_by_characters, stop_words
from nlpeval.utils.arrays import Floats, Ints, Mask, ratio

WIDE = 0.55  # A slice is wide if it holds more than this share of its peers.
NESTED = 0.9  # A slice lies inside another if that holds more than this share of its rows.
_LENGTH_QUANTILES = (0.2, 0.4, 0.6, 0.8)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A slice to be tested.

    Attributes:
        conditions: One condition, or two with the narrower one first.
        masks: For each condition, the rows that meet it.
        alpha_share: Its share of the significance level, in a weighted Bonferroni correction.
    """

    conditions: Selection
    masks: Sequence[Mask] = field(repr=False)
    alpha_share: float

    @property
    def mask(self) -> Mask:
        """The rows in the slice. It is not stored, because there can be thousands of slices."""
        return reduce(np.logical_and, self.masks)

    @cached_property
    def features(self) -> frozenset[str]:
        """The names of the features that its conditions are about."""
        return frozenset(condition.feature for condition in self.conditions)

    @cached_property
    def size(self) -> int:
        """The number of rows in the slice."""
        return int(np.count_nonzero(self.mask))

    @cached_property
    def _bits(self) -> int:
        return int.from_bytes(np.packbits(self.mask).tobytes())

    def overlap(self, other: "Candidate") -> int:
        """Return the number of rows that are in both slices."""
        return (self._bits & other._bits).bit_count()


class Candidates:
    """The slices of some rows of an evaluation. All masks and arrays here cover only those rows.

    Half of the significance level goes to single conditions and half to pairs, because the pairs
    are far more numerous and would otherwise take nearly all of it.

    Args:
        evaluation: The examples and their features.
        rows: The rows to search.
        causes_only: Whether to leave out the slices that would not help to explain errors. A slice
            is then left out if it is defined by another system's output, by a feature's pooled rare
            values or by a function word. So is a slice with two conditions, if one of them is a
            word or selects most of the rows.
    """

    def __init__(self, evaluation: Evaluation, rows: Ints, *, causes_only: bool) -> None:
        self._evaluation, self._rows = evaluation, rows
        masks = {
            condition: mask if len(rows) == len(mask) else mask[rows]
            for condition, mask in conditions(evaluation).items()
            if not causes_only or _can_be_a_cause(condition, evaluation)
        }
        usable = [each for each, mask in masks.items() if np.count_nonzero(mask) >= MIN_ROWS]
        weights = _weights(usable)
        self.singles = [
            Candidate((condition,), [masks[condition]], weight / weights.sum() / 2)
            for condition, weight in zip(usable, weights.tolist(), strict=True)
        ]
        features = dict.fromkeys(condition.feature for condition in usable)
        self._peers = {name: peers for name in features if (peers := self._find_peers(name)).any()}
        self._halves = list(filter(self._is_narrow, self.singles)) if causes_only else self.singles

    @property
    def count(self) -> int:
        """The number of slices, of one condition or two."""
        return len(self.singles) + int(np.count_nonzero(self._pair_shares))

    def _find_peers(self, feature: str) -> Ints:
        """Return a group number for each row, or −1 if the row has no value for the feature.

        When a slice of this feature is tested, rows are compared only within their group.
        """
        if feature == WORD:  # A long text has more of every word, so compare similar lengths.
            lengths = np.array([len(self._evaluation.inputs[row]) for row in self._rows])
            return np.searchsorted(np.quantile(lengths, _LENGTH_QUANTILES), lengths)
        values = self._evaluation.features[feature].values
        return np.array([-1 if value is None else 0 for value in values])[self._rows]

    def peer_features(self, candidate: Candidate) -> frozenset[str]:
        """Return the slice's features that restrict which rows it can be compared with.

        A feature does so if some rows have no value for it. A word does so too, because a slice
        that is defined by a word is compared only with texts of similar length.
        """
        return candidate.features.intersection(self._peers)

    def strata(self, candidate: Candidate, given: Iterable[Candidate] = ()) -> Ints:
        """Return each row's stratum (comparison group) for the test of one slice.

        Two rows share a stratum if they are from the same test set and belong to the same `given`
        slices. For a slice defined by a word, they must also be of similar length. A row gets −1 if
        it has no value for one of the slice's features.
        """
        peers = [self._peers[name] for name in sorted(self.peer_features(candidate))]
        return self._crossed(peers, given)

    def strata_for_pairs(self, given: Iterable[Candidate]) -> Ints:
        """Return a group number for each row, for screening slices that combine two conditions.

        A condition is a test such as `length > 20`. The screening (`weak_pairs`) compares a row
        only with rows in its own group. Two rows share a group if they are from the same test set,
        belong to the same `given` slices, and have missing values for the same features.
        """
        peers = [peers + 1 for name, peers in self._peers.items() if name != WORD]
        return self._crossed(peers, given)

    def _crossed(self, peers: Sequence[Ints], given: Iterable[Candidate]) -> Ints:
        sets = set_of_each_row(self._evaluation)[self._rows]
        return crossed_groups([sets, *(each.mask.astype(int) for each in given), *peers])

    def _is_narrow(self, single: Candidate) -> bool:
        """Return whether a one-condition slice may be combined with a second condition.

        It may if it is defined by a feature rather than a word, and holds at most the share `WIDE`
        of the rows that have a value for that feature.
        """
        return (
            WORD not in single.features and single.size <= WIDE * (self.strata(single) >= 0).sum()
        )

    @cached_property
    def _pair_sizes(self) -> Floats:
        return pair_sums([half.mask for half in self._halves], np.ones(len(self._rows)))

    @cached_property
    def _pair_shares(self) -> Floats:
        """The share of the significance level given to each slice that has two conditions.

        The result is an upper triangular matrix with a row and a column for each condition. The
        share is 0 for a pair of conditions that is not tested.
        """
        halves = [half.conditions[0] for half in self._halves]
        subjects, weights = np.array(list(map(subject, halves))), _weights(halves)
        is_tested = np.triu(subjects[:, None] != subjects) & (self._pair_sizes >= MIN_ROWS)
        products = np.outer(weights, weights) * is_tested
        return ratio(products, 2 * products.sum(), 0)

    def weak_pairs(self, influences: Floats) -> Iterator[Candidate]:
        """Yield the two-condition slices that score low on an approximate test, worst first."""
        z = pair_z_scores([half.mask for half in self._halves], self._pair_sizes, influences)
        places = np.argwhere((z > WORTH_TESTING_Z) & (self._pair_shares > 0))
        for pair in places[np.argsort(-z[tuple(places.T)])].tolist():
            narrow, wide = sorted((self._halves[at] for at in pair), key=lambda half: half.size)
            share = float(self._pair_shares[tuple(pair)])
            yield Candidate(narrow.conditions + wide.conditions, [narrow.mask, wide.mask], share)

    def repeats_cause(self, candidate: Candidate, cause: Candidate) -> bool:
        """Return whether a slice duplicates `cause`, a slice that the search has already chosen.

        It does if both are ranges of the same numeric feature, or if one lies almost entirely
        inside the other.
        """
        if candidate.features & cause.features & self._numeric_features:
            return True
        if len(candidate.conditions) > 1 or len(cause.conditions) > 1:
            return False
        is_nested = candidate.overlap(cause) > NESTED * min(candidate.size, cause.size)
        # Long answers lie inside the answerable questions, but they have other peers.
        return is_nested and np.array_equal(self.strata(candidate) < 0, self.strata(cause) < 0)

    @cached_property
    def _numeric_features(self) -> set[str]:
        features = self._evaluation.features.items()
        return {name for name, feature in features if numbers_of(feature) is not None}


def _can_be_a_cause(condition: Condition, evaluation: Evaluation) -> bool:
    if condition.relation is Relation.HAS:
        word, lang = condition.value, language_of(evaluation)
        # A single Chinese or Japanese character is not a word.
        return word not in stop_words(lang) and (len(word) > 1 or not goes_by_characters(lang))
    is_of_a_system = condition.feature in columns_of_systems(evaluation)
    return not is_of_a_system and not is_pool_of_rare_values(evaluation, condition)


def _weights(tested: Sequence[Condition]) -> Floats:
    """Weight conditions so that each feature gets the same total, however many values it has."""
    counts = Counter(condition.feature for condition in tested)
    return np.array([1 / counts[condition.feature] for condition in tested])


def subject(condition: Condition) -> str:
    """Return what a condition is about: its feature, or for a word, that word."""
    return str(condition) if condition.relation is Relation.HAS else condition.feature


def set_of_each_row(evaluation: Evaluation) -> Ints:
    """Return the number of each row's test set, which is 0 if there is only one."""
    return np.zeros(len(evaluation), int) if evaluation.sets is None else evaluation.sets.of_row


def crossed_groups(groupings: Sequence[Ints]) -> Ints:
    """Combine several groupings of the rows into one.

    Two rows share a group in the result if they share one in every grouping. A row that has −1 in
    any grouping gets −1.

    >>> crossed_groups([np.array([0, 0, 1, 1]), np.array([0, 1, 1, -1])]).tolist()
    [0, 1, 2, -1]
    """
    crossed, *others = groupings
    for groups in others:
        has_both = (crossed >= 0) & (groups >= 0)
        keys = (crossed * (groups.max() + 1) + groups)[has_both]
        crossed = np.full(len(groups), -1)
        crossed[has_both] = (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
    return crossed
