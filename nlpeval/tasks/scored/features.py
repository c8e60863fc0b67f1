"""The documents' fields as features. What a model or a judge wrote is never searched."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from nlpeval.analysis.phrasing import for_names
from nlpeval.analysis.user_columns import with_columns
from nlpeval.core.evaluation import Feature, Features
from nlpeval.formats.columns import plain_name
from nlpeval.tasks.features import lengths, negation, numbers
from nlpeval.tasks.scored.log import Row
from nlpeval.tasks.scored.pairing import Paired
from nlpeval.text.language import guess_language

SUBTASK = "subtask"
Fields = Mapping[str, Sequence[object]]
_NAMES_AN_OUTCOME = re.compile(
    r"(^|_)(judg\w*|verdicts?|grade[drs]?|explanation|rationale|reasoning|resps?|responses?"
    r"|completions?|generat\w*|extracted|model|acc|reward|pass(ed)?|success|solved|resolved"
    r"|scores?|metrics?|results?|tokens|latency)(_|$)"
)
_GOLD_NAMES = ("label", "gold", "target", "answer")
_LONGEST_NAME = 60
_FEW_ROWS = 20


def sort_fields(paired: Paired) -> tuple[Fields, dict[str, Fields]]:
    """The fields of the rows, and those of each system: the ones on which the systems differ."""
    names = dict.fromkeys(name for own in paired.rows.values() for r in own for name in r.fields)
    shared: dict[str, Sequence[object]] = {SUBTASK: paired.subtasks} if any(paired.subtasks) else {}
    by_system: dict[str, dict[str, Sequence[object]]] = {system: {} for system in paired.rows}
    for name in names:
        columns = {
            system: [row.fields.get(name, "") for row in own] for system, own in paired.rows.items()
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
    return with_columns(built_in, {name: own for name, own in fields.items() if _can_group(own)})


def row_features(paired: Paired, fields: Fields) -> Features:
    inputs = [row.input for row in paired.first]
    built_in: dict[str, Feature] = {}
    if any(inputs):
        lang = guess_language(inputs)
        built_in = {"length": lengths(inputs, lang), **negation(inputs, lang)}
        built_in["numbers"] = numbers(inputs, lang)
    features = dict(_of_fields(fields, built_in))
    if SUBTASK in features:
        features[SUBTASK] = Feature(paired.subtasks, phrases=for_names("{rows} of {value}"))
    return {name: _marked(each, plain_name(name)) for name, each in features.items()}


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
