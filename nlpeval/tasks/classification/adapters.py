"""Files whose columns have no usual names: headerless originals, pipelines' records, arrays."""

from collections.abc import Sequence
from dataclasses import replace

from nlpeval.inputs.tables.cells import as_number
from nlpeval.inputs.tables.table import INDEX, VALUE, Table
from nlpeval.tasks.classification.labels import spelling
from nlpeval.tasks.classification.roles import ID, LABEL, PREDICTION, PROBABILITIES
from nlpeval.tasks.classification.variants import Variant


def name_gold_columns(variant: Variant, table: Table) -> Table:
    """Name the columns of a gold file with no header: the task's original, or texts and a label."""
    if table.has_header or table.system or LABEL.name in table.chosen or len(table.columns) == 1:
        return table
    if list(table.columns)[-1] == str(len(variant.headerless)):
        names = {str(number): name for number, name in enumerate(variant.headerless, 1)}
    elif len(table.columns) <= 1 + len(variant.texts):
        # Labels are short, and they repeat.
        label = min(reversed([*table.columns]), key=lambda c: len("".join(set(table.columns[c]))))
        texts = [column for column in table.columns if column != label]
        names = {label: LABEL.name} | dict(zip(texts, variant.texts, strict=False))
    else:
        return table
    return replace(table, columns={names.get(n, n): cells for n, cells in table.columns.items()})


def drop_summary_rows(variant: Variant, table: Table) -> Table:
    """Leave out gold rows that have neither an id nor a text, such as a spreadsheet's totals."""
    names = (name for role in (ID, *variant.text_roles) for name in role.among([*table.columns]))
    columns = [table.columns[name] for name in names]
    if table.system or not columns or all(columns[0]):
        return table
    blank = [row for row, cells in enumerate(zip(*columns, strict=True)) if not any(cells)]
    return table.without(blank, "no id and no text") if len(blank) < len(table) else table


def find_outputs(variant: Variant, table: Table, gold: Sequence[str]) -> Table:
    """Assign roles in a system's file that has no column named like a prediction."""
    names = [name for name in table.columns if name != INDEX]
    taken = {*table.roles, *table.chosen}
    if PREDICTION.among(names) or taken & {PREDICTION.name, PROBABILITIES.name}:
        return table
    if {"labels", "scores"} <= set(names):  # Hugging Face's zero-shot pipeline.
        rows = zip(table.columns["labels"], table.columns["scores"], strict=True)
        lists = [[{"label": a, "score": b} for a, b in zip(*row, strict=False)] for row in rows]
        return table.with_columns({PREDICTION.name: lists}).with_role(PROBABILITIES.name)
    label = LABEL.among(names)[:1]  # As in SuperGLUE's submissions and a pipeline's records.
    scores = PROBABILITIES.among(names) if variant.kind == "classes" else []
    if scores and (not label or sorted(table.keys(label)) == sorted(gold)):  # The gold's, if any.
        return table.with_role(PREDICTION.name).with_role(PROBABILITIES.name, *scores)
    if label:
        return table.with_role(PREDICTION.name, *label)
    if VALUE in names or len(names) == 1 or (table.has_header and variant.kind != "classes"):
        return table
    if not table.has_header:
        first = table.keys(names[:1])
        if any("." in cell and as_number(cell) is not None for cell in first):
            return table.with_role(PROBABILITIES.name, *names)
        has_ids = len(names) == 2 and len(set(first)) == len(first)
        return table.with_role(ID.name, names[0]) if has_ids else table
    classes = {*variant.labels, *map(spelling, set(gold))}
    by_class = [name for name in names if spelling(name) in classes or name.isdecimal()]
    return table.with_role(PROBABILITIES.name, *by_class) if len(by_class) > 1 else table
