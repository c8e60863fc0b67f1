"""Where each system's predictions are: in a file of its own, or beside the gold labels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from nlpeval.core.notices import InputError, Severity
from nlpeval.core.options import COLUMNS, STRIP_MARKUP
from nlpeval.core.request import Request
from nlpeval.core.wording import counted, listed, quoted
from nlpeval.formats.columns import Role
from nlpeval.formats.keys import identifying
from nlpeval.formats.load import VALUE
from nlpeval.formats.markup import checked_for_markup
from nlpeval.formats.outputs import system_table
from nlpeval.formats.pairing import BY_POSITION, GoldRows, Joined
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table, as_number
from nlpeval.tasks.classification.arguments import PREDICTIONS
from nlpeval.tasks.classification.labels import (
    ID,
    LABEL,
    PREDICTION,
    PROBABILITIES,
    STATED_CONFIDENCE,
    spelling,
)
from nlpeval.tasks.classification.nesting import flattened
from nlpeval.tasks.classification.own_examples import own_systems
from nlpeval.tasks.classification.pipelines import with_top_labels
from nlpeval.tasks.classification.resemblance import hint_for_predictions, noting_another_name
from nlpeval.tasks.classification.variants import Variant

_PIPELINE_FIELDS = ("score", "scores", "sequence")
SYSTEM_ROLES = (ID, PREDICTION, PROBABILITIES)
# Under a name of its own, since a label column that the user chose is the gold file's.
_LABEL_AS_PREDICTION = Role("label as prediction", LABEL.usual)


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """One system's predictions, a row for each labelled example."""

    system: str
    table: Table  # Its roles are settled, to this system's columns alone.
    as_given: Table  # Before it was paired.
    paired_by: Literal["ids", "row numbers", "position", "one table"]
    order: tuple[str, ...] = ()  # What its integers stand for, if it has an order of its own.

    @property
    def owner(self) -> str | None:
        """Whose setting would apply to it: columns of one table share theirs."""
        return None if self.paired_by == "one table" else self.system


def read_predictions(variant: Variant, request: Request, classes: frozenset[str]) -> Table:
    """The file of the request's only system, with its roles settled. Columns may name `classes`."""
    table = system_table(request, PREDICTIONS, (*SYSTEM_ROLES, _LABEL_AS_PREDICTION))
    if own_label := request.systems[0].get(COLUMNS).get(LABEL.name):
        table = replace(table, chosen={PREDICTION.name: own_label, **table.chosen})
    table = _with_roles(variant, _with_plain_columns(flattened(variant, table)), classes)
    if column := table.find(PREDICTION):
        table = with_top_labels(table, column)
        table = checked_for_markup(table, [column], strip=request.get(STRIP_MARKUP))
    return noting_another_name(variant, table)


def _with_plain_columns(table: Table) -> Table:
    cells = table.columns.get(VALUE, ())
    if cells and all(isinstance(cell, list) and len(cell) == 1 for cell in cells):
        return with_column(table, VALUE, [cell[0] for cell in cells])  # An array of shape (n, 1)
    if list(table.columns) == ["1", "2"] and not table.chosen.keys() & {PREDICTION.name, ID.name}:
        first = table.keys("1")
        are_scores = all(as_number(cell) is not None and "." in cell for cell in table.texts("1"))
        if len(set(first)) == len(first) and not are_scores:
            return replace(table, columns={"id": first, "prediction": table.columns["2"]})
    return table


def _with_roles(variant: Variant, table: Table, classes: frozenset[str]) -> Table:
    named, scores = table.find_all(PREDICTION), table.find_all(PROBABILITIES)
    if len(named) > 1:  # Then nothing says whose the probabilities are.
        message = f"it has several columns of predictions, and {quoted(named[0])} was read."
        remedy = table.choosing(PREDICTION)
        table = table.noting("several-predictions", message, remedy, severity=Severity.WARNING)
        return table.using(PREDICTION, named[0]).using(PROBABILITIES).using(STATED_CONFIDENCE)
    if named or table.has_chosen(PROBABILITIES):
        return table.using(PREDICTION, *named)
    if label := table.find(_LABEL_AS_PREDICTION):
        if table.others([label, *table.id_columns(ID), *_PIPELINE_FIELDS]):  # It may be the gold's.
            message = (
                f"{quoted(label)} was read as the predictions. If they are elsewhere, choose "
                "their column."
            )
            table = table.noting("label-as-prediction", message, table.choosing(PREDICTION))
        return table.using(PREDICTION, label)
    if VALUE in table.columns:
        return table.using(PREDICTION, VALUE)
    if scores:
        return table
    by_class = [column for column in table.columns if spelling(column) in classes]
    if table.has_header and len(by_class) == len(classes) > 1:
        return table.using(PROBABILITIES, *by_class)
    rest = _possible_outputs(table)
    if len(rest) == 2 and table.has_header and variant.kind == "classes":
        # Two classes' scores are fractions in both columns or in neither.
        fractional = fractional_columns(table)
        rest = [column for column in rest if column not in fractional] or rest
    return table.using(PREDICTION if len(rest) == 1 else PROBABILITIES, *rest)


def _possible_outputs(table: Table) -> list[str]:
    """Where no name says which columns are predictions, a key or a constant is not."""
    rest = list(table.others(table.id_columns(ID)))
    if not table.has_header:
        return rest
    keys = {side.columns[0] for side in identifying(table, fractional_columns(table))}
    rest = [column for column in rest if column not in keys] or rest
    varied = [column for column in rest if len(set(map(str, table.columns[column]))) > 1]
    return varied if len(varied) == 1 else rest


def fractional_columns(table: Table) -> list[str]:
    """Those with numbers that are not whole: they differ in each row, and yet are no ids."""

    def is_fraction(cell: object) -> bool:
        return (number := as_number(cell)) is not None and not number.is_integer()

    return [name for name, cells in table.columns.items() if any(map(is_fraction, cells[:20]))]


def output_columns(table: Table) -> list[str]:
    return [*table.find_all(PREDICTION), *table.find_all(PROBABILITIES)]


def columns_beside_the_gold(table: Table, *, strip: bool) -> tuple[Table, Mapping[str, Table]]:
    """The gold table, and for each system that table with the system's own columns settled."""
    if table.find(PREDICTION) is None and table.find(PROBABILITIES) is not None:
        return table, {"predictions": table}
    columns = table.require_all(PREDICTION)
    if len(columns) > 1:  # Then nothing says whose the probabilities are.
        table = table.using(STATED_CONFIDENCE)
    table = checked_for_markup(table, columns, strip=strip)
    shared = table.using(PROBABILITIES) if len(columns) > 1 else table
    exported, systems = own_systems(table), {}
    for column in columns:
        name, confidence = exported.get(column, (column, None))
        view = shared.using(STATED_CONFIDENCE, confidence) if confidence else shared
        systems[name] = with_top_labels(view.using(PREDICTION, column), column)
    return table, systems


def joined_to_gold(
    variant: Variant, gold: GoldRows, table: Table, unlabelled: Collection[int]
) -> Joined:
    """Each labelled example needs a prediction: a gap is the sign of another split."""
    outputs, hint = output_columns(table), hint_for_predictions(variant, table)
    is_for_labelled = unlabelled and len(table) == len(gold.ids) - len(unlabelled)
    if is_for_labelled and gold.shared_key(table, outputs)[0] is None:
        own_rows = iter(range(len(table)))
        rows = [None if row in unlabelled else next(own_rows) for row in range(len(gold.ids))]
        by_position = replace(table.using(ID), paired=BY_POSITION)
        return Joined(rows, by_position, gold.ids, is_unproven=True)
    try:
        joined = gold.join(table, outputs)
    except InputError as error:
        raise InputError(error.message + hint, error.remedy) from None
    if missing := joined.missing(unlabelled):
        raise table.error(
            f"it has {counted(len(table), 'prediction')} for {counted(len(gold.ids), 'example')}, "
            f"and lacks the ids {listed(missing)}. Check that both files are for the same "
            f"split.{hint}"
        )
    table = joined.table
    if hint and joined.is_unproven and len(table) > len(gold.ids):
        statement = "it may be for another task or split." + hint
        table = table.noting("another-task", statement, severity=Severity.WARNING)
    if unused := sum(joined.rows[row] is not None for row in unlabelled):
        table = table.leaving_out(unused, "no gold label")
    rows = [None if row in unlabelled else place for row, place in enumerate(joined.rows)]
    return replace(joined, rows=rows, table=table)


def in_gold_order(name: str, gold: GoldRows, joined: Joined, order: Sequence[str]) -> Predictions:
    paired_by: Literal["ids", "row numbers", "position"] = "ids"
    if joined.is_unproven:
        have_numbers = gold.id_columns and joined.table.paired != BY_POSITION
        paired_by = "row numbers" if have_numbers else "position"
    return Predictions(
        system=name,
        table=joined.table.take([row for row in joined.rows if row is not None]),
        as_given=joined.table,
        paired_by=paired_by,
        order=tuple(order),
    )
