"""What Hugging Face's classification pipelines return, as a label and its confidence."""

from dataclasses import replace

from nlpeval.formats.table import Table, as_number, unpacked
from nlpeval.tasks.classification.labels import STATED_CONFIDENCE

_Choice = tuple[object, object]  # A label and its score.


def with_top_labels(table: Table, column: str) -> Table:
    """The table as it is, unless the column's cells are such records or lists of them."""
    cells = table.columns[column]
    first = next(filter(None, cells), "")
    if isinstance(first, list) and column == "labels" and "scores" in table.columns:  # Zero-shot.
        scores = table.columns["scores"]
        cells = [{"labels": a, "scores": b} for a, b in zip(cells, scores, strict=True)]
        table = replace(table, columns=table.others(["scores"]))
    elif not _choices(first):
        return table
    best = [max(_choices(cell), key=_score, default=(cell or "", "")) for cell in cells]
    labels, scores = zip(*best, strict=True)
    columns = {**table.columns, column: labels, f"{column} score": scores}
    return replace(table, columns=columns).using(STATED_CONFIDENCE, f"{column} score")


def _choices(cell: object) -> list[_Choice]:
    value = unpacked(cell)
    if isinstance(value, list):
        return [choice for item in value for choice in _choices(item)]
    if not isinstance(value, dict):
        return []
    labels, scores = value.get("labels"), value.get("scores")
    if isinstance(labels, list) and isinstance(scores, list):
        return list(zip(labels, scores, strict=False))
    return [(value["label"], value.get("score", ""))] if "label" in value else []


def _score(choice: _Choice) -> float:
    return as_number(choice[1]) or 0
