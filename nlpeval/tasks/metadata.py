"""More columns for any evaluation's rows, from files of their own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from nlpeval.analysis.user_columns import with_columns
from nlpeval.core.evaluation import Evaluation, Features
from nlpeval.core.files import Data
from nlpeval.core.notices import Notice, about
from nlpeval.core.options import Slot
from nlpeval.core.wording import counted, listed, plural, quoted
from nlpeval.formats.columns import ID, Role, plain_name
from nlpeval.formats.keys import Side
from nlpeval.formats.metadata import read_metadata
from nlpeval.formats.pairing import GoldRows, Joined
from nlpeval.formats.table import Table
from nlpeval.tasks.derived import E, afresh

METADATA = Slot(
    name="metadata",
    label="Metadata",
    help=(
        "More columns for the examples, by id or by line: a table, WMT's .docs, or a value a line."
    ),
    several=True,
    required=False,
    positional=False,
    takes_rows=True,
)
ExtraColumns = Mapping[str, Sequence[object]]


def with_metadata(evaluation: E, files: Sequence[Data]) -> E:
    """Their columns are features and extras. Each takes the place of an earlier one of its name."""
    if not files:
        return evaluation
    gold = _gold_rows(evaluation)
    columns: dict[str, Sequence[object]] = {}
    notices, readings = list(evaluation.notices), []
    for data in files:
        joined = _joined(gold, read_metadata(data, gold.id_role, evaluation.ids))
        brought = _in_gold_order(joined, gold)
        earlier = {**evaluation.extras, **columns}
        notices += [*joined.table.notices, *_replaced(joined.table.name, brought, earlier)]
        # Its id is no role to choose a column for: that choice is the gold data's.
        readings.append(replace(joined.reading([]), columns=()))
        columns |= brought
    of_gold = sum(reading.system is None for reading in evaluation.readings)
    return replace(
        afresh(evaluation),
        describe=partial(_features, evaluation, columns),
        extras={**evaluation.extras, **columns},
        notices=notices,
        readings=[*evaluation.readings[:of_gold], *readings, *evaluation.readings[of_gold:]],
    )


def _gold_rows(evaluation: Evaluation) -> GoldRows:
    """The rows as a table, with all that a file could be keyed by."""
    reading = next(iter(evaluation.readings), None)
    id_columns = reading.roles.get(ID.name, ()) if reading else ()
    own_names = [re.escape(name) for name in map(plain_name, id_columns) if name]
    role = Role(ID.name, " ".join([*own_names, ID.usual, "qid (query|question)_id"]))
    shown = {**evaluation.extras, **evaluation.texts}
    columns: dict[str, Sequence[object]] = {
        name: cells for name, cells in shown.items() if all(isinstance(c, str) for c in cells)
    }
    id_column = id_columns[0] if len(id_columns) == 1 else ID.name
    # Numbers that we gave the rows say nothing of where a file's own start.
    has_ids = bool(id_columns) or not Side((), evaluation.ids).only_counts
    table = Table(
        name=reading.name if reading else "the gold data",
        columns={**columns, id_column: evaluation.ids} if has_ids else columns,
        lines=range(1, len(evaluation) + 1),
    )
    table = table.using(role, *([id_column] if has_ids else []))
    return GoldRows(
        table=table, id_role=role, answers=(), unit=evaluation.unit, may_be_numbered=True
    )


def _joined(gold: GoldRows, table: Table) -> Joined:
    if len(table) != len(gold.table) and gold.shared_key(table, ())[0] is None:
        below = " below its header" if table.has_header and table.line_word != "record" else ""
        raise table.error(
            f"it has {counted(len(table), 'row')}{below} for "
            f"{counted(len(gold.table), f'scored {gold.unit}')}. Give one for each, in order, or "
            "a table with their ids."
        )
    joined = gold.join(table, ())
    if not (missing := joined.missing()):
        return joined
    noted = joined.table.noting(
        "missing-metadata",
        f"some {plural(gold.unit)} are not in it, and have no value in its columns.",
        evidence=f"{len(missing):,} of {len(gold.table):,}: {listed(missing, 3)}",
    )
    return replace(joined, table=noted)


def _in_gold_order(joined: Joined, gold: GoldRows) -> ExtraColumns:
    """Its columns, less its ids and what the gold data has already."""
    table = joined.table
    others = table.others(table.find_all(gold.id_role))
    if not others:
        raise table.error("it has no column but the ids. Add those that you want to slice by.")
    columns = {
        name: ["" if row is None else cells[row] for row in joined.rows]
        for name, cells in others.items()
    }
    known = gold.table.columns
    return {name: cells for name, cells in columns.items() if cells != list(known.get(name, ()))}


def _replaced(file: str, brought: ExtraColumns, earlier: ExtraColumns) -> Iterator[Notice]:
    if names := [
        name for name, cells in brought.items() if cells != list(earlier.get(name, cells))
    ]:
        statement = "its columns take the place of earlier ones with their names and other values."
        yield about(file, "replaced-columns", statement, evidence=listed(map(quoted, names)))


def _features(evaluation: Evaluation, columns: ExtraColumns) -> Features:
    """The names of the gold label and of an output's features stay theirs: tabs select by them."""
    first = evaluation.system()
    outputs = (name for system in evaluation.systems for name in system.outputs)
    reserved = {*evaluation.texts, *outputs, *evaluation.output_features(first)}
    return with_columns(evaluation.features, columns, reserved)
