"""The documents' fields as features. What a model or a judge wrote is never searched."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from nlpeval.analysis.slices.phrasing import for_names
from nlpeval.analysis.slices.user_columns import is_id_column, with_columns
from nlpeval.core.evaluation import Feature, Features
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.tasks.common.features import lengths, negation, numbers
from nlpeval.tasks.scored.rows import Paired, Row
from nlpeval.text.language import guess_language

SUBTASK = "subtask"
Fields = Mapping[str, Sequence[object]]
_NAMES_AN_OUTCOME = re.compile(
    r"(^|_)(judg\w*|verdicts?|grade[drs]?|explanation|rationale|reasoning|resps?|responses?"
    r"|completions?|generat\w*|extracted|model|acc|reward|pass(ed)?|success|solved|resolved"
    r"|scores?|metrics?|results?|tokens|latency)(_|$)"
)
_GOLD_NAMES = ("label", "gold", "target", "answer")
_CODE = re.compile(r"-?\d+(\.0)?|\w|true|false", re.IGNORECASE)
_LONGEST_NAME = 60
_FEW_ROWS = 20


def sort_fields(paired: Paired) -> tuple[Fields, dict[str, Fields]]:
    """The fields of the rows, and those of each system: the ones on which the systems differ."""
    names = dict.fromkeys(name for rows in paired.rows.values() for r in rows for name in r.fields)
    shared: dict[str, Sequence[object]] = {SUBTASK: paired.subtasks} if any(paired.subtasks) else {}
    by_system: dict[str, dict[str, Sequence[object]]] = {system: {} for system in paired.rows}
    for name in names:
        columns = {
            system: [row.fields.get(name, "") for row in rows]
            for system, rows in paired.rows.items()
        }
        first, *others = [cells for cells in columns.values() if any(cells)] or [[]]
        if any(cells != first for cells in others):
            for system, cells in columns.items():
                by_system[system][name] = cells
        elif first:
            shared[f"{name} (field)" if name in shared else name] = first
    return shared, dict(by_system)


def _can_group(cells: Sequence[object]) -> bool:
    """Free text cannot, even if only one subtask has it and the other rows are alike in that."""
    filled = [str(cell) for cell in cells if cell]
    if not any(" " in text for text in filled):
        return True
    is_unrepeated = len(filled) > _FEW_ROWS and 2 * len(set(filled)) > len(filled)
    return not is_unrepeated and sum(map(len, filled)) <= _LONGEST_NAME * len(filled)


def _of_fields(fields: Fields, built_in: Features) -> Features:
    return with_columns(
        built_in, {name: cells for name, cells in fields.items() if _can_group(cells)}
    )


def row_features(paired: Paired, fields: Fields) -> Features:
    inputs = [row.input for row in paired.first]
    built_in: dict[str, Feature] = {}
    if any(inputs):
        lang = guess_language(inputs)
        built_in = {"length": lengths(inputs, lang), **negation(inputs, lang)}
        built_in["numbers"] = numbers(inputs, lang)
    if len(set(paired.subtasks)) > 1:
        fields = dict(_across_subtasks(paired, fields))
    features = dict(_of_fields(fields, built_in))
    if SUBTASK in features:
        features[SUBTASK] = Feature(paired.subtasks, phrases=for_names("{rows} of {value}"))
    return {name: _marked(each, plain_name(name)) for name, each in features.items()}


def _across_subtasks(paired: Paired, fields: Fields) -> Iterator[tuple[str, Sequence[object]]]:
    """Each subtask numbers its own rows, and has its own codes for labels."""
    targets = [row.target for row in paired.first]
    for name, cells in fields.items():
        filled = [row for row in zip(paired.subtasks, cells, targets, strict=True) if row[1]]
        if not all(isinstance(cell, str) for _, cell, _ in filled):
            yield name, cells
        elif plain_name(name) in _GOLD_NAMES and not _means_one_thing(filled):
            pairs = zip(paired.subtasks, cells, strict=True)
            yield name, [f"{cell} ({subtask})" if cell else "" for subtask, cell in pairs]
        elif not (is_id_column(name) and len({row[:2] for row in filled}) == len(filled)):
            yield name, cells


def _means_one_thing(labels: Sequence[tuple[str, object, str]]) -> bool:
    """From each row's subtask, label and target: whether a code is the same target in them all."""
    subtasks: dict[str, set[str]] = {}
    targets: dict[str, set[str]] = {}
    for subtask, label, target in labels:
        if _CODE.fullmatch(code := str(label)):
            subtasks.setdefault(code, set()).add(subtask)
            targets.setdefault(code, set()).add(target.strip().lower())
    shared = (code for code, users in subtasks.items() if len(users) > 1)
    return all(len(targets[code]) == 1 and targets[code] != {""} for code in shared)


def _marked(feature: Feature, name: str) -> Feature:
    return replace(
        feature,
        searchable=feature.searchable and not _NAMES_AN_OUTCOME.search(name),
        is_gold=name in _GOLD_NAMES,
    )


def output_features(rows: Sequence[Row], fields: Fields) -> Features:
    outputs, built_in = [row.output for row in rows], {}
    if written := list(filter(None, outputs)):
        built_in["output length"] = lengths(outputs, guess_language(written), "outputs")
    return _of_fields(fields, built_in)
