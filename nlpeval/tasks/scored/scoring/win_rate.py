"""The win rate against a fixed opponent: its wins, draws and losses, and its types of error."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nlpeval.core.errors import ErrorGroup, ErrorType, Repair, scorer_of, whole_row_repairs
from nlpeval.core.evaluation import Feature, Features
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import Notice
from nlpeval.inputs.adapters.pairwise import WIN_RATE
from nlpeval.tasks.scored.reading.rows import LoggedRow, PairedRows
from nlpeval.tasks.scored.scoring.errors import output_errors
from nlpeval.tasks.scored.scoring.metrics import LoggedMeasure
from nlpeval.utils.arrays import Floats
from nlpeval.utils.wording import listed

VERDICT, VERDICTS = "verdict", ("win", "draw", "loss")
LOSS_TO_LONGER = ErrorType(
    "losses to a longer output",
    ErrorGroup.CONTENT,
    "The judge preferred the opponent's output, which is longer.",
)
LOSS = ErrorType("other losses", ErrorGroup.CONTENT, "The judge preferred the opponent's output.")
DRAW = ErrorType("draws", ErrorGroup.CONTENT, "The judge preferred neither output.")
NARROW_WIN = ErrorType(
    "uncertain wins",
    ErrorGroup.CONTENT,
    "The judge preferred this output, but with a probability below 1.",
)


def verdict_of(row: LoggedRow) -> str | None:
    """Return "win", "draw" or "loss", or `None` if the row was not judged against an opponent."""
    share = row.scores.get(WIN_RATE)
    if not row.opponent or not isinstance(share, float):
        return None
    return "win" if share > 0.5 else "loss" if share < 0.5 else "draw"


def verdict_features(rows: Sequence[LoggedRow]) -> Features:
    """Return the judge's verdict on each row as a feature, if there are any."""
    verdicts = list(map(verdict_of, rows))
    return {VERDICT: Feature(verdicts, searchable=False, order=VERDICTS)} if any(verdicts) else {}


def verdict_notices(paired: PairedRows) -> Iterator[Notice]:
    """Yield a notice with each system's wins, draws and losses."""
    for name, rows in paired.rows.items():
        wins, draws, losses = map(Counter(map(verdict_of, rows)).__getitem__, VERDICTS)
        if opponent := listed({row.opponent: 0 for row in rows if row.opponent}):
            message = f"{name} wins {wins:,}, draws {draws:,} and loses {losses:,}"
            yield Notice("verdicts", f"{message} against {opponent}.")


def as_win_rate(rows: Sequence[LoggedRow], mean: LoggedMeasure) -> LoggedMeasure:
    """Add the counts of wins, draws and losses, and the error types, to the mean win rate."""
    verdicts = np.array(list(map(verdict_of, rows)))

    def counts(totals: Floats) -> dict[str, int]:
        return dict(zip(("wins", "draws", "losses"), map(round, totals[2:]), strict=True))

    def measure(shares: Floats) -> Measure:
        beside = {name: verdicts == name for name in VERDICTS}
        own = mean_of("", shares, counts=mean.measure.counted(), beside=beside)
        return replace(mean.measure, stats=own.stats).with_display(title="win rate", details=counts)

    def perfect() -> Measure:
        return measure(np.ones(len(rows)))

    def repairs() -> list[Repair]:
        is_loss = verdicts == "loss"
        is_shorter = np.array([len(row.output or "") < len(row.opponent_output) for row in rows])
        masks = output_errors(rows, ~is_loss, WIN_RATE)
        masks |= {LOSS_TO_LONGER: is_loss & is_shorter, LOSS: is_loss, DRAW: verdicts == "draw"}
        masks[NARROW_WIN] = (verdicts == "win") & (shares < 1)
        of_row = np.select(list(masks.values()), list(range(len(masks))), -1)
        return whole_row_repairs(list(masks), of_row, scorer_of(WIN_RATE, perfect()))

    shares = np.array([row.scores.get(WIN_RATE, 0) for row in rows], float)
    return LoggedMeasure(measure(shares), perfect, repairs)
