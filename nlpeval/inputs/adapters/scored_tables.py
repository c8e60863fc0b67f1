"""Adapters for the tables of HELM, lighteval, OpenCompass, MT-Bench and tau-bench.

Each adapter renames its tool's columns to the names that nlpeval recognises. It returns a table
from any other tool unchanged.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from nlpeval.inputs.files.records import table_from_records
from nlpeval.inputs.tables.cells import as_list, as_number, field_at, unpacked
from nlpeval.inputs.tables.table import Table

# HELM's statistics that describe the request, and do not score the output.
_HELM_BOOKKEEPING = re.compile(
    r"(num|finish_reason|training|inference)_.*|prompt_truncated|batch_size|logprob|max_prob"
    r"|predicted_index"
)


def has_columns(table: Table, names: str) -> bool:
    """Return whether a table has all these columns, which are separated by spaces."""
    return table.columns.keys() >= set(names.split())


def _selected(table: Table, tool: str, paths: Mapping[str, str]) -> Table:
    """Return a table of selected columns. `paths` maps new names to columns or nested fields."""
    columns = {name: table.column(path) for name, path in paths.items()}
    return replace(table, columns={n: c for n, c in columns.items() if any(c)}, format=tool)


def from_helm(table: Table) -> Table:
    """Read `per_instance_stats.json`, which has a record for each instance and metric class.

    `display_predictions.json` has the outputs too.
    """
    if not has_columns(table, "instance_id train_trial_index stats"):
        return table
    perturbed = (row for row, cell in enumerate(table.column("perturbation")) if cell)
    table = table.without(perturbed, "an input that HELM perturbed")
    records: dict[str, dict[str, Any]] = {}
    lines, scores = dict[str, int](), dict[str, None]()
    for row, key in enumerate(table.keys(["instance_id", "train_trial_index"])):
        cells = {name: column[row] for name, column in table.columns.items()}
        lines.setdefault(key, table.lines[row])
        record = records.setdefault(key, {"id": cells["instance_id"]})
        record |= {"trial": cells["train_trial_index"], "output": cells.get("predicted_text")}
        for name, split, value in _helm_stats(unpacked(cells["stats"])):
            record["subtask"] = split
            if name == "finish_reason_length" and as_number(value):
                record["finish_reason"] = "length"
            elif not _HELM_BOOKKEEPING.fullmatch(name):
                record[name], scores[name] = value, None
    merged = table_from_records(table.name, list(records.values()))
    table = replace(table, columns=merged.columns, lines=list(lines.values()))
    table = _selected(table, "HELM", {name: name for name in table.columns})
    return table.with_role("score", *(name for name in scores if name in table.columns))


def _helm_stats(stats: object) -> Iterator[tuple[str, object, object]]:
    """Yield each statistic's name, split and value."""
    if isinstance(stats, dict):
        yield from ((name, "", value) for name, value in stats.items())
    for stat in stats if isinstance(stats, list) else ():
        name, split, mean = (field_at(stat, path) for path in ("name.name", "name.split", "mean"))
        yield str(name), split or "", mean or ""


def from_lighteval(table: Table) -> Table:
    """Read a `details_*.parquet` file. Metrics that are not a number for each row are left out."""
    if not has_columns(table, "doc metric model_response"):
        return table
    paths = {"id": "doc.id", "subtask": "doc.task_name", "input": "doc.query", "target": "target"}
    paths |= {"output": "model_response.text.0", "specific": "doc.specific"}
    scores = {
        path.removeprefix("metric."): path
        for path in table.paths(["metric"])
        if path.count(".") == 1 and any(as_number(cell) is not None for cell in table.column(path))
    }
    targets = [
        [field_at(doc, f"choices.{at}") or "" for at in as_list(field_at(doc, "gold_index"))]
        for doc in map(unpacked, table.columns["doc"])
    ]
    table = _selected(table.with_columns({"target": targets}), "lighteval", paths | scores)
    return table.with_role("score", *scores)


def from_opencompass(table: Table) -> Table:
    """Read the `details` of a results file, whose predictions are the extracted answers."""
    if has_columns(table, "origin_prediction predictions references"):
        names = {"origin_prediction": "output", "predictions": "extracted_answer"}
    elif has_columns(table, "example_abbr"):
        names = {"example_abbr": "id", "answer": "target", "refr": "target"}
    else:
        return table
    return replace(table.renamed(names), format="OpenCompass")


def from_mt_bench(table: Table) -> Table:
    """Read single-answer grades. A judgment that failed has the score −1, and is not counted."""
    if not has_columns(table, "question_id judgment score"):
        return table
    scores = ["" if as_number(cell) == -1 else cell for cell in table.columns["score"]]
    table = table.with_columns({"score": scores}).dropping(["tstamp"])
    return replace(table.renamed({"user_prompt": "judge_prompt"}), format="MT-Bench")


def from_tau_bench(table: Table) -> Table:
    """Read a run's results, without the expected actions, which would be hundreds of fields."""
    if not has_columns(table, "task_id reward info traj"):
        return table
    paths = {name: name for name in table.columns if name != "info"}
    paths |= {"instruction": "info.task.instruction", "exception": "info.error"}
    return _selected(table, "tau-bench", paths)
