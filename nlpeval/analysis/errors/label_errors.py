"""Finding doubtful gold labels: rows where systems that are usually right agree on another answer.

Each system's answer is weighted by a log likelihood ratio from its own confusion matrix: how often
it gives that answer when it is the gold one, against how often it does so for this row's gold
label. A system that guesses, or always gives the same answer, thus gets no weight. Confidence adds
weight if it predicts being right. Systems that make the same errors share one vote.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nlpeval.analysis.errors.answer_key import (
    AnswerKey,
    SystemAnswers,
    has_answer_key,
    right_or_wrong,
)
from nlpeval.core.evaluation import Evaluation, System, cached_for_all_rows
from nlpeval.utils.arrays import Floats, Ints, Mask, ratio
from nlpeval.utils.cancellation import cancellable

_LEAST_WEIGHT = math.log(20)  # The answers must be 20 times likelier if the label is wrong.
_CONFIDENT = 0.5  # From this rank of its confidence, one system alone can make a label doubtful.


@dataclass(frozen=True, kw_only=True)
class Doubt:
    """A row whose gold label may be wrong.

    Attributes:
        row: The row's number.
        gold: Its accepted answers.
        suggested: The answer that the systems give instead, which is empty for “no answer”.
        weight: The strength of the evidence. It ranks the rows, but it is not a probability.
        agreeing: The names of the systems that give the suggested answer.
        surest: The most confident of those systems, with the rank of its confidence from 0 to 1.
        runs: How many of those systems' training runs miss the gold label, and how many there are.
    """

    row: int
    gold: Sequence[str]
    suggested: str
    weight: float
    agreeing: Sequence[str]
    surest: tuple[str, float] | None
    runs: tuple[int, int] | None


@dataclass(frozen=True)
class Doubts:
    """The doubtful rows, most doubtful first, and the effective number of independent systems."""

    rows: Sequence[Doubt]
    votes: float


class _Voter:
    """One system's answers, and the rates that say how reliable they are."""

    def __init__(self, system: System, key: AnswerKey) -> None:
        self.name, self.answers = system.name, key.answers_of(system)
        gold, disputes = key.classes, self.answers.disputes
        counts = np.bincount(gold)
        confusions = np.zeros((len(counts), len(counts)))
        np.add.at(confusions, (gold[disputes], self.answers.classes[disputes]), 1)
        # Both rates are smoothed, so that a rare class gives little evidence.
        self._confusion_rates = (confusions + 1) / (counts[:, None] + 1)
        self._recall = np.maximum(np.bincount(gold, self.answers.accepts), 0.5) / (counts + 1)
        self.confidence_ranks, self._bonus = _confidence(system.confidence, self.answers)
        self.runs = measure.runs if (measure := right_or_wrong(system)) else ()
        self.wrong_runs = sum((run.each() == 0 for run in self.runs), np.zeros(len(gold)))

    def weight(self, given: Ints, other: Ints, rows: Ints) -> Floats:
        """Return the weight of the system's vote that the true class is `given`, not `other`.

        `given` holds the class that the system answered in each of `rows`. The weight is a log
        likelihood ratio, and is never negative.
        """
        odds = np.log(self._recall[given] / self._confusion_rates[other, given])
        weights: Floats = np.where(odds > 0, np.maximum(odds + self._bonus[rows], 0), 0)
        return weights

    def agrees(self, other: "_Voter", rows: Ints | slice | int) -> Mask:
        """Return whether this system and `other` give the same answer, and not the gold one."""
        same = self.answers.codes[rows] == other.answers.codes[rows]
        return np.asarray(same & self.answers.disputes[rows])

    def similarity(self, other: "_Voter") -> float:
        """Return the share of either system's errors in which the two give the same answer."""
        errors = self.answers.disputes | other.answers.disputes
        return float(ratio(self.agrees(other, slice(None)).sum(), errors.sum(), 1))


def can_doubt(evaluation: Evaluation) -> bool:
    """Return whether labels can be checked, which needs two systems, two runs or confidences."""
    first, *others = evaluation.systems
    has_runs = any(measure.runs for measure in first.measures.values())
    return bool(others or has_runs or first.confidence is not None) and has_answer_key(evaluation)


@cached_for_all_rows
def doubts(evaluation: Evaluation) -> Doubts:
    """Find the doubtful gold labels of an evaluation for which `can_doubt` is true."""
    key = AnswerKey(evaluation)
    voters = [_Voter(system, key) for system in cancellable(evaluation.systems)]
    votes = {voter: 1 / sum(map(voter.similarity, voters)) for voter in voters}
    weights = np.array([_evidence_for(voter, votes, key) for voter in cancellable(voters)])
    strongest = weights.max(axis=0)
    # Shuffle first, so that tied rows are not listed in the order of the file.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(strongest >= _LEAST_WEIGHT))
    listed = (
        _doubt(row, float(strongest[row]), voters[weights[:, row].argmax()], voters, key)
        for row in rows[np.argsort(-strongest[rows], kind="stable")].tolist()
    )
    return Doubts(list(filter(_is_corroborated, listed)), sum(votes.values()))


def _confidence(confidence: Floats | None, answers: SystemAnswers) -> tuple[Floats, Floats]:
    """Return each row's confidence rank within its class, and the evidence that the rank adds.

    The evidence is added to the log odds that the system's answer is right. It is a linear function
    of the rank, fitted to the more confident half and the less confident half of the rows. If the
    two halves are about equally accurate, the ranks are NaN and add nothing. Ranks are used because
    they work on any scale and give each class its own threshold, as in confident learning.
    """
    size = len(answers.codes)
    values = pd.Series(np.full(size, np.nan) if confidence is None else confidence)
    by_class = values.groupby(answers.classes)
    ranks = ((by_class.rank() - 0.5) / by_class.transform("count")).to_numpy()
    halves = np.array([ranks > 0.5, ranks < 0.5])
    right, wrong = (
        0.5 + (halves & side).sum(axis=1) for side in (answers.accepts, answers.disputes)
    )
    upper, lower = np.log(right / wrong)
    if upper - lower < 2 * math.sqrt((1 / right + 1 / wrong).sum()):
        return np.full(size, np.nan), np.zeros(size)
    return ranks, 2 * (upper - lower) * np.nan_to_num(ranks - 0.5)


def _evidence_for(proposer: _Voter, votes: dict[_Voter, float], key: AnswerKey) -> Floats:
    """Return, for each row, the evidence for one system's answer minus that for the gold one."""
    rows = np.flatnonzero(proposer.answers.disputes)
    suggested, gold = proposer.answers.classes[rows], key.classes[rows]
    evidence = np.zeros(len(key.classes))
    for voter, vote in votes.items():
        backs, opposes = 1.0 * voter.agrees(proposer, rows), 1.0 * voter.answers.accepts[rows]
        if voter.runs:  # Only the first run's answers are known. Assume that wrong runs share them.
            wrong = voter.wrong_runs[rows] / len(voter.runs)
            backs, opposes = backs * wrong, 1 - wrong
        evidence[rows] += vote * backs * voter.weight(suggested, gold, rows)
        evidence[rows] -= vote * opposes * voter.weight(gold, suggested, rows)
    return evidence


def _doubt(
    row: int, weight: float, proposer: _Voter, voters: Sequence[_Voter], key: AnswerKey
) -> Doubt:
    agreeing = [voter for voter in voters if voter.agrees(proposer, row)]
    ranks = [(each.name, float(each.confidence_ranks[row])) for each in agreeing]
    known = [(name, rank) for name, rank in ranks if not math.isnan(rank)]
    runs = sum(len(each.runs) for each in agreeing)
    return Doubt(
        row=row,
        gold=key.gold[row],
        suggested=proposer.answers.texts[row].strip(),
        weight=weight,
        agreeing=[each.name for each in agreeing],
        surest=max(known, key=lambda pair: pair[1], default=None),
        runs=(int(sum(each.wrong_runs[row] for each in agreeing)), runs) if runs else None,
    )


def _is_corroborated(doubt: Doubt) -> bool:
    """Return whether there is enough evidence to report a gold label as doubtful.

    There is if two systems give the same other answer, if two training runs miss the gold label, or
    if a system gives its answer with high confidence.
    """
    is_confident = doubt.surest is not None and doubt.surest[1] >= _CONFIDENT
    return len(doubt.agreeing) > 1 or is_confident or (doubt.runs is not None and doubt.runs[0] > 1)
