"""Gold labels in doubt: rows where systems that are usually right agree on another answer.

Each system is a witness. Its word weighs the log of a likelihood ratio from its own confusions:
how often it gives that answer where it is the gold one, against how often it does so where this
row's is. So one that guesses, or always gives one answer, weighs nothing. Confidence adds to the
weight as far as it goes with being right, and systems that make the same errors share one vote.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nlpeval.analysis.errors.answer_key import (
    AnswerKey,
    Answers,
    answer_key,
    has_answer_key,
    right_or_wrong,
)
from nlpeval.core.evaluation import Evaluation, System, cached_for_all_rows
from nlpeval.utils.arrays import Floats, Ints, Mask, ratio
from nlpeval.utils.cancellation import cancellable

_LEAST_WEIGHT = math.log(20)  # The answers must be this many times likelier if the label is wrong.
_SURE = 0.5  # The rank of its confidence from which one system alone can cast doubt.


@dataclass(frozen=True, kw_only=True)
class Doubt:
    row: int
    gold: Sequence[str]
    suggested: str  # Empty for “no answer”.
    weight: float  # Of the evidence. It orders the rows, and is no probability.
    agreeing: Sequence[str]  # The systems that give the suggested answer.
    # The surest of them, with the share of its like answers of which it is less sure.
    surest: tuple[str, float] | None
    runs: tuple[int, int] | None  # Of those systems' runs, how many are wrong, and how many in all.


@dataclass(frozen=True)
class Doubts:
    rows: Sequence[Doubt]  # The most doubtful first.
    votes: float  # How many independent systems the systems are worth.


@dataclass(frozen=True, eq=False, kw_only=True)
class _Witness:
    name: str
    answers: Answers
    confusions: Floats  # By gold class and then by the class of a disputing answer: its rate.
    recall: Floats  # By gold class.
    sureness: Floats  # Each row's rank, from 0 to 1; NaN if confidence is absent or tells nothing.
    bonus: Floats  # What that adds to the log odds of being right.
    runs: int
    wrong_runs: Floats  # On each row, if it has several.

    def weight(self, given: Ints, other: Ints, rows: Ints) -> Floats:
        """Of its answers on some rows, as evidence for their class against another."""
        odds = np.log(self.recall[given] / self.confusions[other, given])
        weights: Floats = np.where(odds > 0, np.maximum(odds + self.bonus[rows], 0), 0)
        return weights


def can_doubt(evaluation: Evaluation) -> bool:
    """It takes a second system, a second run or a confidence to tell a doubt from an error."""
    first, *others = evaluation.systems
    has_runs = any(measure.runs for measure in first.measures.values())
    return bool(others or has_runs or first.confidence is not None) and has_answer_key(evaluation)


@cached_for_all_rows
def doubts(evaluation: Evaluation) -> Doubts:
    """Only for an evaluation of which `can_doubt` holds."""
    key = answer_key(evaluation)
    pairs = zip(evaluation.systems, key.answers, strict=True)
    witnesses = [_witness(system, answers, key.classes) for system, answers in cancellable(pairs)]
    votes = _votes(key.answers)
    weights = np.array([_case_of(each, witnesses, votes, key) for each in cancellable(witnesses)])
    strongest = weights.max(axis=0)
    # Shuffled, or rows that tie would be listed by their place in the file.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(strongest >= _LEAST_WEIGHT))
    listed = [
        _doubt(row, float(strongest[row]), witnesses[weights[:, row].argmax()], witnesses, key)
        for row in rows[np.argsort(-strongest[rows], kind="stable")].tolist()
    ]
    return Doubts([doubt for doubt in listed if _is_more_than_an_error(doubt)], float(votes.sum()))


def _witness(system: System, answers: Answers, gold: Ints) -> _Witness:
    size = int(gold.max()) + 1
    counts = np.bincount(gold, minlength=size)
    confusions = np.zeros((size, size))
    np.add.at(confusions, (gold[answers.disputes], answers.classes[answers.disputes]), 1)
    sureness, bonus = _confidence(system.confidence, answers)
    measure = right_or_wrong(system)
    runs = measure.runs if measure else ()
    return _Witness(
        name=system.name,
        answers=answers,
        # One more confusion and one more miss, so that a rare class proves little.
        confusions=(confusions + 1) / (counts[:, None] + 1),
        recall=np.maximum(np.bincount(gold, answers.accepts, size), 0.5) / (counts + 1),
        sureness=sureness,
        bonus=bonus,
        runs=len(runs),
        wrong_runs=sum((run.each() == 0 for run in runs), np.zeros(len(gold))),
    )


def _confidence(confidence: Floats | None, answers: Answers) -> tuple[Floats, Floats]:
    """Each row's rank among the answers of its class, and what that adds to the log odds.

    Ranks make any scale do, and give each class its own threshold, as in confident learning. The
    log odds of being right are taken as a line through those of the lower and the upper half.
    """
    size = len(answers.codes)
    values = pd.Series(np.full(size, np.nan) if confidence is None else confidence)
    by_class = values.groupby(answers.classes)
    ranks = ((by_class.rank() - 0.5) / by_class.transform("count")).to_numpy()
    upper, upper_variance = _log_odds(answers, ranks > 0.5)
    lower, lower_variance = _log_odds(answers, ranks < 0.5)
    if upper - lower < 2 * math.sqrt(upper_variance + lower_variance):  # Chance could explain it.
        return np.full(size, np.nan), np.zeros(size)
    return ranks, 2 * (upper - lower) * np.nan_to_num(ranks - 0.5)


def _log_odds(answers: Answers, rows: Mask) -> tuple[float, float]:
    """Of being right on some rows, with their variance."""
    right, wrong = (0.5 + np.sum(side & rows) for side in (answers.accepts, answers.disputes))
    return math.log(right / wrong), 1 / right + 1 / wrong


def _votes(systems: Sequence[Answers]) -> Floats:
    """Each system's vote: 1 over its summed likeness to all, itself included.

    Two systems' likeness is the share of either's errors in which they give the same answer.
    """

    def likeness(first: Answers, second: Answers) -> float:
        same = first.disputes & (first.codes == second.codes)
        return float(ratio(same.sum(), (first.disputes | second.disputes).sum(), 1))

    return ratio(1, [sum(likeness(one, other) for other in systems) for one in systems])


def _case_of(
    speaker: _Witness, witnesses: Sequence[_Witness], votes: Floats, key: AnswerKey
) -> Floats:
    """On each row, the evidence for one system's answer less that for the gold one."""
    rows = np.flatnonzero(speaker.answers.disputes)
    suggested, gold = speaker.answers.classes[rows], key.classes[rows]
    evidence = np.zeros(len(key.classes))
    for witness, vote in zip(witnesses, votes, strict=True):
        # Only the first run's answers are known. The others are taken to share them, if wrong.
        wrong = witness.wrong_runs[rows] / witness.runs if witness.runs else None
        backs = _agrees(witness, speaker, rows) * (1 if wrong is None else wrong)
        opposes = witness.answers.accepts[rows] if wrong is None else 1 - wrong
        evidence[rows] += vote * backs * witness.weight(suggested, gold, rows)
        evidence[rows] -= vote * opposes * witness.weight(gold, suggested, rows)
    return evidence


def _agrees(witness: _Witness, speaker: _Witness, rows: Ints | int) -> Mask:
    same = witness.answers.codes[rows] == speaker.answers.codes[rows]
    return np.asarray(same & witness.answers.disputes[rows])


def _doubt(
    row: int, weight: float, speaker: _Witness, witnesses: Sequence[_Witness], key: AnswerKey
) -> Doubt:
    agreeing = [witness for witness in witnesses if _agrees(witness, speaker, row)]
    ranks = [(each.name, float(each.sureness[row])) for each in agreeing]
    known = [(name, rank) for name, rank in ranks if not math.isnan(rank)]
    runs = sum(each.runs for each in agreeing)
    return Doubt(
        row=row,
        gold=key.gold[row],
        suggested=speaker.answers.texts[row].strip(),
        weight=weight,
        agreeing=[each.name for each in agreeing],
        surest=max(known, key=lambda pair: pair[1], default=None),
        runs=(int(sum(each.wrong_runs[row] for each in agreeing)), runs) if runs else None,
    )


def _is_more_than_an_error(doubt: Doubt) -> bool:
    """One system's word is not enough, unless it is sure or its runs fail alike."""
    is_sure = doubt.surest is not None and doubt.surest[1] >= _SURE
    return len(doubt.agreeing) > 1 or is_sure or (doubt.runs is not None and doubt.runs[0] > 1)
