"""Adapters for files that are not plain tables with usual column names."""

from collections.abc import Sequence

from nlpeval.inputs.files.records import unnest
from nlpeval.inputs.tables.cells import as_number, unpacked
from nlpeval.inputs.tables.table import INDEX, VALUE, Table
from nlpeval.tasks.classification.labels import spelling
from nlpeval.tasks.classification.roles import ID, LABEL, PREDICTION, PROBABILITIES
from nlpeval.tasks.classification.variants import TaskVariant


def flatten_records(variant: TaskVariant, table: Table) -> Table:
    """Flatten SuperGLUE's nested records to one row for each example, with a plain id in `idx`.

    Gold data and submissions are nested in the same way. Hugging Face's rows are flat already, but
    their `idx` is a record.
    """
    if variant.name == "wsc" and _holds_records(table, "target"):
        return unnest(table, "target")
    if variant.name == "record" and "qas" in table.columns:
        return unnest(unnest(table, "passage"), "qas")
    if variant.name == "multirc" and _holds_records(table, "passage"):
        table = unnest(unnest(table, "passage"), "questions", {"idx": "p", "text": "paragraph"})
        return _with_plain_ids(unnest(table, "answers", {"idx": "q"}), "p", "q", "idx")
    if variant.name == "multirc":
        return _with_plain_ids(table, "idx.paragraph", "idx.question", "idx.answer")
    return _with_plain_ids(table, "idx.query") if variant.name == "record" else table


def _holds_records(table: Table, column: str) -> bool:
    return column in table.columns and isinstance(unpacked(table.columns[column][0]), dict)


def _with_plain_ids(table: Table, *parts: str) -> Table:
    """Join these columns or nested fields into one id, if the table has all of them."""
    if not all(map(table.column, parts)):
        return table
    return table.dropping(parts).with_columns({"idx": table.keys(parts)})


def original_columns(variant: TaskVariant, table: Table) -> dict[str, str]:
    """Map column numbers to names if this is the task's original headerless file, else `{}`."""
    names = {str(number): name for number, name in enumerate(variant.headerless, 1)}
    return names if not table.has_header and list(table.columns)[-1] == str(len(names)) else {}


def name_gold_columns(variant: TaskVariant, table: Table) -> Table:
    """Name the columns of a gold file with no header: the original file, or texts and a label."""
    if table.has_header or table.system or LABEL.name in table.chosen:
        return table
    names = original_columns(variant, table)
    if not names and 1 < len(table.columns) <= 1 + len(variant.texts):
        # Labels are short and they repeat, so their distinct values have the fewest characters.
        label = min(reversed([*table.columns]), key=lambda c: len("".join(set(table.columns[c]))))
        texts = [column for column in table.columns if column != label]
        names = {label: LABEL.name} | dict(zip(texts, variant.texts, strict=False))
    return table.renamed(names)


def drop_summary_rows(variant: TaskVariant, table: Table) -> Table:
    """Leave out gold rows that have neither an id nor a text, such as a spreadsheet's totals."""
    names = (name for role in (ID, *variant.text_roles) for name in role.among([*table.columns]))
    columns = [table.columns[name] for name in names]
    if table.system or not columns or all(columns[0]):
        return table
    blank = [row for row, cells in enumerate(zip(*columns, strict=True)) if not any(cells)]
    return table.without(blank, "no id and no text") if len(blank) < len(table) else table


def find_outputs(variant: TaskVariant, table: Table, gold: Sequence[str]) -> Table:
    """Find the predictions in a system's file if no column has a usual name for them."""
    names = [name for name in table.columns if name != INDEX]
    taken = {*table.roles, *table.chosen}
    if PREDICTION.among(names) or taken & {PREDICTION.name, PROBABILITIES.name}:
        return table
    if {"labels", "scores"} <= set(names):  # Hugging Face's zero-shot pipeline.
        rows = zip(table.columns["labels"], table.columns["scores"], strict=True)
        lists = [[{"label": a, "score": b} for a, b in zip(*row, strict=False)] for row in rows]
        return table.with_columns({PREDICTION.name: lists}).with_role(PROBABILITIES.name)
    # SuperGLUE's submissions and Hugging Face's pipelines call their predictions "label". Beside
    # probabilities, that column may instead be a copy of the gold labels.
    label = LABEL.among(names)[:1]
    scores = PROBABILITIES.among(names) if variant.kind == "classes" else []
    if scores and (not label or sorted(table.keys(label)) == sorted(gold)):
        return table.with_role(PREDICTION.name).with_role(PROBABILITIES.name, *scores)
    if label:
        return table.with_role(PREDICTION.name, *label)
    if VALUE in names or len(names) == 1 or (table.has_header and variant.kind != "classes"):
        return table
    if table.has_header:  # A column of probabilities may be named after each class.
        classes = {*variant.labels, *map(spelling, set(gold))}
        by_class = [name for name in names if spelling(name) in classes or name.isdecimal()]
        return table.with_role(PROBABILITIES.name, *by_class) if len(by_class) > 1 else table
    first = table.keys(names[:1])
    if any("." in cell and as_number(cell) is not None for cell in first):
        return table.with_role(PROBABILITIES.name, *names)
    has_ids = len(names) == 2 and len(set(first)) == len(first)
    return table.with_role(ID.name, names[0]) if has_ids else table
