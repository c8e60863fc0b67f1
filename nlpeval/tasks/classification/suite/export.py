"""Reading back the table of examples that `glue all` exported."""

from collections.abc import Sequence
from dataclasses import replace

from nlpeval.core.notices import InputError, SetOption
from nlpeval.core.request import Request
from nlpeval.inputs.load import as_source, load_table
from nlpeval.inputs.tables.table import Table, rows_by_value
from nlpeval.tasks.classification.arguments import GOLD, PREDICTIONS
from nlpeval.tasks.classification.roles import ID, LABEL, PREDICTION
from nlpeval.tasks.classification.variants import TaskVariant, variants


def exported_tasks(request: Request) -> dict[TaskVariant, Table]:
    """Split the exported table by task, and lay each part out like that task's own export."""
    data, *others = request.files_in(GOLD)
    if not others and not ((source := as_source(data)) and source.has_members):
        table = load_table(data, (ID, LABEL, PREDICTION), name=GOLD.name)
        rows = rows_by_value(name.partition("/")[0] for name in table.keys([ID.name]))
        if rows and rows.keys() <= variants().keys():
            tasks = (each for each in variants().values() if each.name in rows)
            return {each: _as_own_export(each, table.take(rows[each.name])) for each in tasks}
    raise InputError("Add the predictions.", SetOption(PREDICTIONS.name))


def _as_own_export(variant: TaskVariant, table: Table) -> Table:
    names = {"text": variant.text_roles[0].name, LABEL.name: variant.label.name}
    columns: dict[str, Sequence[object]] = {}
    for name, cells in table.columns.items():
        if name.endswith(PREDICTION.name):  # An export is recognised by a score before each output.
            columns[name.removesuffix(PREDICTION.name) + variant.row_metric] = ["0"] * len(table)
        columns[names.get(name, name)] = cells
    columns[ID.name] = [name.partition("/")[2] for name in table.keys([ID.name])]
    return replace(table, columns=columns)
