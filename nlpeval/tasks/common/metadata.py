"""Adding columns from metadata files to an evaluation's rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from nlpeval.core.evaluation import Evaluation
from nlpeval.core.files import Data
from nlpeval.core.options import Slot
from nlpeval.inputs.joining.join import join, without_repeats
from nlpeval.inputs.joining.keys import Key
from nlpeval.inputs.load import TABLE_SUFFIXES, as_source, load_table
from nlpeval.inputs.systems.naming import stem
from nlpeval.inputs.tables.cells import are_texts, plain_name
from nlpeval.inputs.tables.roles import ID, Role, assign_roles, reading_of
from nlpeval.inputs.tables.table import VALUE, Table
from nlpeval.tasks.common.derived import E, uncached, with_user_columns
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
_DOMAIN = Role("domain", "domain genre")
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
        table, known = joined.table.take(joined.rows), {**gold.columns, **columns}
        if not (free := table.free_columns()):
            raise table.error("it has no column but the ids. Add the columns to slice by.")
        new = {n: cells for n, cells in free.items() if list(cells) != list(known.get(n, ()))}
        if missing := [evaluation.ids[row] for row, own in enumerate(joined.rows) if own is None]:
            units = plural(evaluation.unit)
            statement = f"it has no row for some {units}. Their metadata is left blank."
            evidence = f"{len(missing):,}: {listed(missing, 3)}"
            table = table.noting("missing-metadata", statement, evidence=evidence)
        if replaced := sorted(new.keys() & {*evaluation.extras, *columns}):
            statement = "its columns replace earlier ones of the same names."
            evidence = listed(map(quoted, replaced))
            table = table.noting("replaced-columns", statement, evidence=evidence)
        notices += table.notices
        # A choice of the id's column would apply to the gold data, so none is offered.
        readings.append(replace(reading_of(table, []), rows=len(gold) - len(missing), columns=()))
        columns |= new
    of_gold = sum(reading.system is None for reading in evaluation.readings)
    return replace(
        uncached(evaluation),
        describe=lambda: with_user_columns(evaluation, evaluation.features, columns),
        extras={**evaluation.extras, **columns},
        notices=notices,
        readings=[*evaluation.readings[:of_gold], *readings, *evaluation.readings[of_gold:]],
    )


def _gold_table(evaluation: Evaluation) -> Table:
    """Return the examples as a table, with every column that a file of metadata could join on."""
    reading = next(iter(evaluation.readings), None)
    id_columns = reading.roles.get(ID.name, ()) if reading else ()
    shown = {**evaluation.extras, **evaluation.texts}
    columns = {name: cells for name, cells in shown.items() if are_texts(cells)}
    file_name = reading.name if reading else "the gold data"
    table = Table(file_name, columns, range(1, len(evaluation) + 1))
    if not id_columns and Key((ID.name,), evaluation.ids).is_counter:  # We numbered the rows.
        return table.with_role(ID.name)
    name = id_columns[0] if len(id_columns) == 1 else ID.name
    return table.with_columns({name: evaluation.ids}).with_role(ID.name, name)


def _load(data: Data, gold: Table) -> Table:
    """Load a file of metadata, and name the columns that have no name."""
    own_names = (re.escape(plain_name(name)) for name in gold.roles[ID.name])
    id_role = replace(ID, usual=" ".join([*own_names, ID.usual]))
    table = load_table(data, [id_role, DOCUMENT, _DOMAIN], name=METADATA.name)
    if _has_columns_as_keys(table, gold):
        table = load_table(data, [Role("any", ".*")], name=METADATA.name)
    source = as_source(data)
    name, suffix = (stem(source.path), source.suffix) if source else (METADATA.name, "")
    if suffix[1:].isalpha() and suffix not in {".txt", *TABLE_SUFFIXES}:  # As in `en-de.domain`.
        name = suffix[1:]
    names = {VALUE: name} if table.columns.keys() <= {ID.name, VALUE} else {}
    if suffix == ".docs" and not table.has_header:
        names = dict(zip(reversed(list(table.columns)), ("document", "domain"), strict=False))
    elif not table.has_header:
        names = {n: f"{name} {n}" if len(table.columns) > 1 else name for n in table.columns}
    return without_repeats(assign_roles(table.renamed(names), [id_role]))


def _has_columns_as_keys(table: Table, gold: Table) -> bool:
    """Return whether a dict that was read as `{id: values}` is really `{column: values}`."""
    if table.line_word != "record" or ID.name not in table.columns:
        return False
    are_numbered = all(map(str.isdecimal, table.columns.keys() - {ID.name}))
    holds_rows = are_numbered or isinstance(table.columns.get(VALUE, [""])[0], list)
    gold_ids = gold.keys(gold.roles[ID.name] or [ID.name])
    return holds_rows and set(table.keys([ID.name])).isdisjoint(gold_ids)
