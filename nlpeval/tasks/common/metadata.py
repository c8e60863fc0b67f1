"""Adding columns from metadata files to an evaluation's rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.evaluation import Evaluation, Features
from nlpeval.core.files import Data
from nlpeval.core.notices import notice_about
from nlpeval.core.options import Slot
from nlpeval.inputs.joining.join import join, without_repeats
from nlpeval.inputs.joining.keys import Key
from nlpeval.inputs.load import TABLE_SUFFIXES, as_source, load_table
from nlpeval.inputs.systems.naming import stem
from nlpeval.inputs.tables.cells import are_texts, plain_name
from nlpeval.inputs.tables.roles import ID, Role, assign_roles, reading_of
from nlpeval.inputs.tables.table import VALUE, Table
from nlpeval.tasks.common.derived import E, uncached
from nlpeval.utils.wording import listed, plural, quoted

METADATA = Slot(
    name="metadata",
    label="Metadata",
    help=(
        "Extra columns to slice the examples by: a table, WMT's .docs file, or one value per line."
    ),
    several=True,
    required=False,
    positional=False,
    takes_rows=True,
)
DOCUMENT = Role("document", r"(orig_|source_|src_)?doc(ument)?_?(ids?|idx|no|name)")
ExtraColumns = Mapping[str, Sequence[object]]


def with_metadata(evaluation: E, files: Sequence[Data]) -> E:
    """Add the files' columns as features. Each replaces an earlier column of its name."""
    if not files:
        return evaluation
    gold = _gold_table(evaluation)
    columns: dict[str, Sequence[object]] = {}
    notices, readings = list(evaluation.notices), []
    for data in files:
        joined = join(gold, _load(data, gold), unit=evaluation.unit)
        table, name = joined.table.take(joined.rows), joined.table.name
        if not (brought := table.free_columns()):
            raise table.error("it has no column but the ids. Add those that you want to slice by.")
        known = {**gold.columns, **columns}
        brought = {
            n: cells for n, cells in brought.items() if list(cells) != list(known.get(n, ()))
        }
        notices += table.notices
        if missing := [evaluation.ids[row] for row, own in enumerate(joined.rows) if own is None]:
            statement = (
                f"some {plural(evaluation.unit)} are not in it, and have no value in its columns."
            )
            notices.append(
                notice_about(
                    name,
                    "missing-metadata",
                    statement,
                    evidence=f"{len(missing):,}: {listed(missing, 3)}",
                )
            )
        if replaced := brought.keys() & {*evaluation.extras, *columns}:
            statement = "its columns replace earlier ones of the same names."
            notices.append(
                notice_about(
                    name,
                    "replaced-columns",
                    statement,
                    evidence=listed(map(quoted, sorted(replaced))),
                )
            )
        # A choice of the id's column would apply to the gold data, so none is offered.
        readings.append(replace(reading_of(table, []), rows=len(gold) - len(missing), columns=()))
        columns |= brought
    of_gold = sum(reading.system is None for reading in evaluation.readings)
    return replace(
        uncached(evaluation),
        describe=partial(_features, evaluation, columns),
        extras={**evaluation.extras, **columns},
        notices=notices,
        readings=[*evaluation.readings[:of_gold], *readings, *evaluation.readings[of_gold:]],
    )


def _gold_table(evaluation: Evaluation) -> Table:
    """Return the rows with all that a file could be keyed by."""
    reading = next(iter(evaluation.readings), None)
    id_columns = reading.roles.get(ID.name, ()) if reading else ()
    shown = {**evaluation.extras, **evaluation.texts}
    columns = {name: cells for name, cells in shown.items() if are_texts(cells)}
    table = Table(
        reading.name if reading else "the gold data", columns, range(1, len(evaluation) + 1)
    )
    if not id_columns and Key((ID.name,), evaluation.ids).is_counter:  # We numbered the rows.
        return table.with_role(ID.name)
    name = id_columns[0] if len(id_columns) == 1 else ID.name
    return table.with_columns({name: evaluation.ids}).with_role(ID.name, name)


def _load(data: Data, gold: Table) -> Table:
    """Load a file of metadata, and name the columns that have no name."""
    own_names = (re.escape(plain_name(name)) for name in gold.roles[ID.name])
    id_role = replace(ID, usual=" ".join([*own_names, ID.usual]))
    table = load_table(
        data, [id_role, DOCUMENT, Role("domain", "domain genre")], name=METADATA.name
    )
    is_map = table.line_word == "record" and ID.name in table.columns
    cells = table.columns.get(VALUE, [""])
    has_rows_as_keys = all(map(str.isdecimal, table.columns.keys() - {ID.name})) or isinstance(
        cells[0], list
    )
    if (
        is_map
        and has_rows_as_keys
        and set(table.keys([ID.name])).isdisjoint(gold.keys(gold.roles[ID.name] or [ID.name]))
    ):
        table = load_table(data, [Role("any", ".*")], name=METADATA.name)  # Its keys name columns.
    source = as_source(data)
    name, suffix = (stem(source.path), source.suffix) if source else (METADATA.name, "")
    if suffix[1:].isalpha() and suffix not in {".txt", *TABLE_SUFFIXES}:  # As in `en-de.domain`.
        name = suffix[1:]
    names = {VALUE: name} if table.columns.keys() <= {ID.name, VALUE} else {}
    if suffix == ".docs" and not table.has_header:
        names = dict(zip(reversed(list(table.columns)), ("document", "domain"), strict=False))
    elif not table.has_header:
        names = {n: f"{name} {n}" if len(table.columns) > 1 else name for n in table.columns}
    table = replace(table, columns={names.get(n, n): cells for n, cells in table.columns.items()})
    return without_repeats(assign_roles(table, [id_role]))


def _features(evaluation: Evaluation, columns: ExtraColumns) -> Features:
    """The names of the gold label and of an output's features stay theirs: tabs select by them."""
    first = evaluation.system()
    outputs = (name for system in evaluation.systems for name in system.outputs)
    reserved = {*evaluation.texts, *outputs, *evaluation.output_features(first)}
    return with_columns(evaluation.features, columns, reserved)
