"""The table of examples that all tasks at once gave, given back and parted by task."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nlpeval.core.notices import InputError, SetOption
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Cache, Request
from nlpeval.formats.columns import Role
from nlpeval.formats.load import as_source, read_table
from nlpeval.formats.table import Table
from nlpeval.inputs.table_systems import TABLE_SYSTEM_OPTIONS
from nlpeval.tasks.classification.arguments import GOLD, PREDICTIONS
from nlpeval.tasks.classification.evaluation import VariantEvaluation
from nlpeval.tasks.classification.features import GOLD_LABEL, PREDICTED_LABEL, ExtraColumns
from nlpeval.tasks.classification.parts import Parts
from nlpeval.tasks.classification.scoring import evaluate
from nlpeval.tasks.classification.variants import Variant, variants

_ID, _TEXT, _LABEL = (Role(name, name) for name in ("id", "text", GOLD_LABEL))
_PREDICTION = Role(PREDICTED_LABEL, rf"(\w+_)?{PREDICTED_LABEL}")
_ROLES = (_ID, _TEXT, _LABEL, _PREDICTION)


@dataclass(frozen=True)
class GivenBack:
    parts: Parts
    added: ExtraColumns  # The user's columns, for the parts' rows in turn.
    reading: FileReading


def given_back(request: Request, cache: Cache) -> GivenBack:
    table = _table(request)
    rows = {variant: list[int]() for variant in variants().values()}
    for row, name in enumerate(table.keys(table.require(_ID))):
        if (variant := variants().get(name.partition("/")[0])) is None:
            raise _lack_of_predictions()
        rows[variant].append(row)
    names = request.gold(*TABLE_SYSTEM_OPTIONS)
    parts = {
        variant: _part(variant, table.take(task_rows), names, cache)
        for variant, task_rows in rows.items()
        if task_rows
    }
    row_of = table.index(table.keys(table.require(_ID)))
    ids = (f"{variant.name}/{name}" for variant, part in parts.items() for name in part.ids)
    scored = table.take([row_of[name] for name in ids])
    ours = [column for role in _ROLES for column in table.find_all(role)]
    keys = tuple(f"{variant.name}/{key}" for variant in rows for key in variant.metrics)
    scores = [column for column in table.columns if column.endswith(keys)]
    return GivenBack(parts, scored.others([*ours, *scores]), scored.reading(_ROLES))


def _table(request: Request) -> Table:
    data, *others = request.files_in(GOLD)
    source = as_source(data)
    if others or (source and source.has_members):
        raise _lack_of_predictions()
    table = read_table(data, _ROLES, name="gold")
    if not all(map(table.find, (_ID, _LABEL, _PREDICTION))):
        raise _lack_of_predictions()
    return table


def _lack_of_predictions() -> InputError:
    return InputError("Add the predictions.", SetOption(PREDICTIONS.name))


def _part(variant: Variant, table: Table, names: Request, cache: Cache) -> VariantEvaluation:
    """Its rows are laid out as the task's own table of examples has them."""
    columns: dict[str, Sequence[object]] = {
        _ID.name: [name.partition("/")[2] for name in table.keys(table.require(_ID))],
        "answers" if variant.kind == "text" else GOLD_LABEL: table.texts(table.require(_LABEL)),
    }
    if (texts := table.optional_texts(_TEXT)) and all(texts):
        columns[variant.text_roles[0].name] = texts
    for column in table.find_all(_PREDICTION):
        columns[column.removesuffix(PREDICTED_LABEL) + variant.row_metric] = [""] * len(table)
        columns[column] = table.columns[column]
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return evaluate(variant, replace(names, task=variant.name).with_files(GOLD, records), cache)
