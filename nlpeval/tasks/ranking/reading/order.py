"""Finding the column that orders a run's results, and asking the user if that is ambiguous.

The role `score` puts the highest number first, and the role `rank` the lowest.
"""

import pandas as pd

from nlpeval.core.notices import Alternative, InputError
from nlpeval.inputs.tables.cells import as_number, plain_name
from nlpeval.inputs.tables.kinds import NUMBER
from nlpeval.inputs.tables.roles import Role, choosing, fits, reading_of
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.ranking.reading.fields import DOCUMENT, QUERY, RANK, SCORE, field
from nlpeval.utils.wording import counted, quoted


def assign_order(sample: Table) -> Table:
    """Find the score or rank column in a run's first rows, once the id columns are known."""
    if not sample.roles[SCORE.name] and not sample.roles[RANK.name]:
        sample = _assign_unnamed_order(sample)
    if order_role(sample) is RANK or SCORE.name in sample.chosen:
        return sample
    return _check_score(sample)


def order_role(run: Table) -> Role:
    """Return the role that orders the results. As in trec_eval, a score overrides a rank."""
    return SCORE if run.roles[SCORE.name] else RANK


def has_distances(run: Table) -> bool:
    """Return whether the `rank` column holds distances, and not the results' positions."""
    columns = run.roles[RANK.name] if order_role(run) is RANK else ()
    return any(RANK.name in run.chosen or "distance" in column.lower() for column in columns)


def reversing(run: Table) -> Alternative | None:
    """Return the setting that reverses the run's order, or `None` if the user chose the order."""
    if (role := order_role(run)).name in run.chosen:
        return None
    return _ordering_by(run, RANK if role is SCORE else SCORE, *run.roles[role.name])


def run_layout_error(run: Table) -> InputError:
    """Return the error for a file whose lines are in none of the layouts of a run."""
    layouts = "“query Q0 document rank score tag”, or “query document” and a rank, a score or both"
    return run.error(f"it has {counted(len(run.columns), 'field')}. Use {layouts}.", 0)


class _NumericColumn:
    """How a column's numbers change from line to line, within each query."""

    def __init__(self, sample: Table, column: str) -> None:
        numbers = pd.Series(list(map(as_number, sample.column(column))), dtype=float)
        self.steps = numbers.groupby(list(sample.keys(sample.roles[QUERY.name]))).diff()
        self.rises, self.falls = _are_positive(self.steps), _are_positive(-self.steps)
        self.varies = numbers.nunique() > 1
        self.is_whole = numbers.dropna().mod(1).eq(0).all() and not numbers.lt(0).any()
        self.could_be_ranks = self.is_whole and numbers.min() <= 1


def _are_positive(steps: "pd.Series[float]") -> bool:
    """Return whether some steps are positive, and none is negative."""
    return bool(steps.gt(0).any() and not steps.lt(0).any())


def _unused_numbers(sample: Table) -> dict[str, _NumericColumn]:
    columns = [column for column in sample.free_columns() if fits(sample, column, NUMBER)]
    return {column: _NumericColumn(sample, column) for column in columns}


def _assign_unnamed_order(sample: Table) -> Table:
    """Find the score and the rank by TREC's layout, or else by their values."""
    is_trec = sample.roles[DOCUMENT.name] == (field(3),) and sample.roles[QUERY.name] == (field(1),)
    if is_trec and field(5) in sample.columns:
        return sample.with_role(RANK.name, field(4)).with_role(SCORE.name, field(5))
    numbers = _unused_numbers(sample.with_role("Q0", field(2)) if is_trec else sample)
    are_whole = all(each.is_whole for each in numbers.values())
    is_qrels = is_trec and "0" in sample.column(field(2)) and are_whole
    if is_qrels or not (numbers or sample.has_header):
        raise run_layout_error(sample)
    if len(numbers) == 1:
        return _assign_only_number(sample, *numbers.popitem())
    ranks = [column for column, each in numbers.items() if each.could_be_ranks and not each.falls]
    scores = [column for column in numbers if column not in ranks]
    if ranks and len(scores) == 1:
        return sample.with_role(RANK.name, ranks[-1]).with_role(SCORE.name, *scores)
    raise InputError(
        f"{sample.name}: it is not clear which column orders the results. Choose one.",
        choosing(sample, SCORE),
        choices=[_ordering_by(sample, RANK if name in ranks else SCORE, name) for name in numbers],
        reading=reading_of(sample, [SCORE, RANK]),
    )


def _assign_only_number(sample: Table, column: str, numbers: _NumericColumn) -> Table:
    """Tell a score from a rank. Files list the best result first, so scores fall and ranks rise."""
    is_score = numbers.falls or not numbers.is_whole
    sample = sample.with_role(SCORE.name if is_score else RANK.name, column)
    if is_score != bool(numbers.rises or numbers.could_be_ranks):
        return sample  # The numbers look like just one of the two.
    statement = f"{quoted(column)} could be a score, a rank or a distance. Which result is best?"
    reverse = _ordering_by(sample, RANK if is_score else SCORE, column)
    return _ask(sample, "rank-or-score", statement, reverse)


def _check_score(sample: Table) -> Table:
    """Ask if the ranks contradict the scores, or if another column could be the score."""
    scores = _NumericColumn(sample, *sample.roles[SCORE.name])
    for rank in sample.roles[RANK.name]:
        ranks = _NumericColumn(sample, rank)
        if ranks.is_whole and _are_positive(ranks.steps * scores.steps):
            statement = "the score rises with the rank, so the two columns give opposite orders."
            by_rank = _ordering_by(sample, RANK, rank)
            sample = _ask(sample, "score-rises-with-rank", statement, by_rank)
    rivals = [
        _ordering_by(sample, SCORE, column)
        for column, each in (_unused_numbers(sample) if sample.has_header else {}).items()
        if each.varies and (not scores.falls if each.falls else SCORE.name in plain_name(column))
    ]
    statement = "several columns could be the score, and they order the results differently."
    return _ask(sample, "several-columns", statement, *rivals) if rivals else sample


def _ordering_by(run: Table, role: Role, column: str) -> Alternative:
    label = f"Order by {quoted(column)}, {'highest' if role is SCORE else 'lowest'} first"
    return Alternative(label, choosing(run, role, column))


def _ask(sample: Table, code: str, statement: str, *answers: Alternative) -> Table:
    role = order_role(sample)
    as_given = _ordering_by(sample, role, *sample.roles[role.name]).label
    return sample.asking(code, statement, *answers, as_given=as_given)
