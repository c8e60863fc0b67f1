"""The slices that could be a cause, each with the rows that it can fairly be compared with."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from nlpeval.analysis.slices.conditions import MIN_ROWS, NESTED, allowances, combinable, conditions
from nlpeval.analysis.slices.other_systems import columns_of_systems
from nlpeval.analysis.slices.scoring import RARER_VALUES, numbers_of
from nlpeval.analysis.slices.selection import language_of
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.view import WORD, Condition, Relation, Selection
from nlpeval.text.pipeline import goes_by_characters, stop_words
from nlpeval.utils.arrays import Floats, Ints, Mask

WIDE = 0.55  # Of its peers. Beside a wider slice, it is the rest that stands out.

_LENGTH_QUANTILES = (0.2, 0.4, 0.6, 0.8)


@dataclass(frozen=True, eq=False, kw_only=True)
class Candidate:
    conditions: Selection  # One or two; the narrower first.
    rows: Ints = field(repr=False)
    allowance: float  # Its share of the chance of a false finding.

    @property
    def features(self) -> frozenset[str]:
        return frozenset(condition.feature for condition in self.conditions)


class Candidates:
    """Of some of an evaluation's rows, which are numbered afresh from 0."""

    def __init__(self, evaluation: Evaluation, rows: Ints) -> None:
        self._evaluation, self._rows = evaluation, rows
        self._sets = set_of_each(evaluation, rows)
        names, masks = conditions(evaluation)
        usable = [
            (name, part)
            for name, mask in zip(names, masks, strict=True)
            if _could_explain(name, evaluation) and (part := mask[rows]).sum() >= MIN_ROWS
        ]
        self._masks = dict(usable)
        weights = allowances(list(self._masks), np.eye(len(usable), dtype=bool)).diagonal()
        self._singles = {
            name: Candidate(conditions=(name,), rows=np.flatnonzero(mask), allowance=float(weight))
            for (name, mask), weight in zip(usable, weights, strict=True)
        }
        # A word and something else is seldom an explanation.
        features = (each for each in self.singles if self.is_feature(each))
        self._paired = [each.conditions[0] for each in features if self._is_narrow(each)]

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def singles(self) -> list[Candidate]:
        return list(self._singles.values())

    def _is_narrow(self, single: Candidate) -> bool:
        peers = int(np.count_nonzero(self.peers(single) >= 0))
        return len(single.rows) <= WIDE * peers

    def halves(self, pair: Candidate) -> list[Candidate]:
        return [self._singles[condition] for condition in pair.conditions]

    @cached_property
    def paired_masks(self) -> Mask:
        """A row for each condition that can be half of a pair."""
        return np.array([self._masks[name] for name in self._paired], bool).reshape(-1, len(self))

    @cached_property
    def pair_allowances(self) -> Floats:
        """Above the diagonal; 0 for two conditions that make no pair."""
        return np.triu(allowances(self._paired, combinable(self._paired)), 1)

    def pair(self, first: int, second: int) -> Candidate:
        names = self._paired[first], self._paired[second]
        return Candidate(
            conditions=tuple(sorted(names, key=lambda name: len(self._singles[name].rows))),
            rows=np.flatnonzero(self.paired_masks[first] & self.paired_masks[second]),
            allowance=float(self.pair_allowances[first, second]),
        )

    def peers(self, candidate: Candidate) -> Ints:
        """Each row's group of comparable rows, or −1 if one of the features does not apply."""
        groupings = [self._peers[name] for name in sorted(self.restrictions(candidate))]
        return crossed_groups([self._sets, *groupings], len(self))

    def restrictions(self, candidate: Candidate) -> frozenset[str]:
        """Its features under which not all rows are comparable."""
        return candidate.features.intersection(self._peers)

    @cached_property
    def peers_under_all_features(self) -> Ints:
        """Rows are alike if the same features apply to them."""
        groupings = [peers + 1 for name, peers in self._peers.items() if name != WORD]
        return crossed_groups([self._sets, *groupings], len(self))

    @cached_property
    def _peers(self) -> dict[str, Ints]:
        features = dict.fromkeys(name.feature for name in self._masks)
        return {name: peers for name in features if (peers := self._find_peers(name)).any()}

    def _find_peers(self, feature: str) -> Ints:
        if feature == WORD:  # A long text has more of every word.
            lengths = np.array([len(self._evaluation.inputs[row]) for row in self._rows])
            return np.searchsorted(np.quantile(lengths, _LENGTH_QUANTILES), lengths)
        values = self._evaluation.features[feature].values
        return np.array([-1 if values[row] is None else 0 for row in self._rows])

    def repeats(self, candidate: Candidate, earlier: Candidate) -> bool:
        """Whether it is another cut of the same number, or of a feature that says the same."""
        if candidate.features & earlier.features & self._numeric_features:
            return True
        if len(candidate.conditions) > 1 or len(earlier.conditions) > 1:
            return False
        shared = int(self._masks[earlier.conditions[0]][candidate.rows].sum())
        is_nested = shared > NESTED * min(len(candidate.rows), len(earlier.rows))
        # Long answers lie inside the answerable questions, but are compared only with those.
        return is_nested and np.array_equal(self.peers(candidate) < 0, self.peers(earlier) < 0)

    @cached_property
    def _numeric_features(self) -> set[str]:
        features = self._evaluation.features.items()
        return {name for name, feature in features if numbers_of(feature) is not None}

    def is_feature(self, candidate: Candidate) -> bool:
        return WORD not in candidate.features

    def is_function_word(self, candidate: Candidate) -> bool:
        return candidate.conditions[0] in self._function_words

    @cached_property
    def _function_words(self) -> set[Condition]:
        listed = stop_words(language_of(self._evaluation))
        words = (name for name in self._masks if name.relation is Relation.HAS)
        return {name for name in words if name.value in listed}


def _could_explain(condition: Condition, evaluation: Evaluation) -> bool:
    if condition.relation is Relation.HAS:  # One character of Chinese or Japanese is no word.
        return len(condition.value) > 1 or not goes_by_characters(language_of(evaluation))
    is_of_a_system = condition.feature in columns_of_systems(evaluation)
    return not is_of_a_system and not condition.value.endswith(RARER_VALUES)


def set_of_each(evaluation: Evaluation, rows: Ints) -> Ints:
    """Rows are comparable only within their test set."""
    return np.zeros(len(rows), int) if evaluation.sets is None else evaluation.sets.of_row[rows]


def crossed_groups(groupings: list[Ints], size: int) -> Ints:
    """Rows share a group if they do in every grouping. Group −1 in any is −1.

    >>> crossed_groups([np.array([0, 0, 1, 1]), np.array([0, 1, 1, -1])], 4).tolist()
    [0, 1, 2, -1]
    """
    crossed: Ints = np.zeros(size, int)
    for groups in groupings:
        if not groups.any():
            continue
        has_both = (crossed >= 0) & (groups >= 0)
        keys = (crossed * (groups.max() + 1) + groups)[has_both]
        crossed = np.full(size, -1)
        crossed[has_both] = (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
    return crossed
