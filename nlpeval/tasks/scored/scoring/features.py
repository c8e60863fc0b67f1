"""Turning the examples' fields into features to slice by."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from nlpeval.analysis.slices.phrasing import for_names
from nlpeval.analysis.slices.user_columns import is_id_column, with_columns
from nlpeval.core.evaluation import Feature, Features
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.tasks.common.features import lengths, negation, numbers
from nlpeval.tasks.scored.reading.rows import LoggedRow, PairedRows
from nlpeval.text.language import guess_language

SUBTASK = "subtask"
Fields = Mapping[str, Sequence[object]]
# What a model or a judge wrote follows from the outcome, so it is not searched for weak slices.
_NAMES_AN_OUTCOME = re.compile(
    r"(^|_)(judg\w*|verdicts?|grade[drs]?|explanation|rationale|reasoning|resps?|responses?"
    r"|completions?|generat\w*|extracted|model|acc|reward|pass(ed)?|success|solved|resolved"
    r"|scores?|metrics?|results?|tokens|latency)(_|$)"
)
_GOLD_NAMES = ("label", "gold", "target", "answer")
_CODE = re.compile(r"-?\d+(\.0)?|\w|true|false", re.IGNORECASE)
_LONGEST_NAME, _FEW_ROWS = 60, 20


def split_fields(paired: PairedRows) -> tuple[Fields, Mapping[str, Fields]]:
    """Return the fields that all systems agree on, and for each system the fields that differ."""
    names = dict.fromkeys(name for rows in paired.rows.values() for r in rows for name in r.fields)
    shared: dict[str, Sequence[object]] = {SUBTASK: paired.subtasks} if any(paired.subtasks) else {}
    by_system: dict[str, dict[str, Sequence[object]]] = {system: {} for system in paired.rows}
    for name in names:
        columns = {s: [row.fields.get(name, "") for row in rows] for s, rows in paired.rows.items()}
        first, *others = [cells for cells in columns.values() if any(cells)] or [[]]
        if any(cells != first for cells in others):
            for system, cells in columns.items():
                by_system[system][name] = cells
        elif first:
            shared[f"{name} (field)" if name in shared else name] = first
    return shared, by_system


def row_features(paired: PairedRows, fields: Fields) -> Features:
    """Return the features of the examples: their shared fields, and those of their input texts."""
    inputs, built_in = [row.input for row in paired.first], {}
    if any(inputs):
        lang = guess_language(inputs)
        built_in = {"length": lengths(inputs, lang, "inputs"), **negation(inputs, lang, "input")}
        built_in["numbers"] = numbers(inputs, lang, "input")
    if len(set(paired.subtasks)) > 1:
        fields = dict(_across_subtasks(paired, fields))
    features = dict(with_columns(built_in, _without_free_text(fields)))
    if SUBTASK in features:
        features[SUBTASK] = Feature(paired.subtasks, phrases=for_names("{rows} of {value}"))
    for name, feature in features.items():
        searchable = feature.searchable and not _NAMES_AN_OUTCOME.search(plain_name(name))
        features[name] = replace(feature, searchable=searchable, is_gold=_is_gold(name))
    return features


def output_features(rows: Sequence[LoggedRow], fields: Fields) -> Features:
    """Return the features of one system's outputs: its own fields, and the output's length."""
    outputs, built_in = [row.output for row in rows], {}
    if written := list(filter(None, outputs)):
        built_in["output length"] = lengths(outputs, guess_language(written), "outputs")
    return with_columns(built_in, _without_free_text(fields))


def _is_gold(name: str) -> bool:
    return plain_name(name) in _GOLD_NAMES


def _without_free_text(fields: Fields) -> Fields:
    """Drop the fields that hold free text, judging by their filled cells."""

    def is_free_text(texts: Sequence[str]) -> bool:
        is_unrepeated = len(texts) > _FEW_ROWS and 2 * len(set(texts)) > len(texts)
        is_long = sum(map(len, texts)) > _LONGEST_NAME * len(texts)
        return (is_unrepeated or is_long) and any(" " in text for text in texts)

    return {n: c for n, c in fields.items() if not is_free_text(list(map(str, filter(None, c))))}


def _across_subtasks(paired: PairedRows, fields: Fields) -> Iterator[tuple[str, Sequence[object]]]:
    """Drop row numbers that restart in each subtask, and add the subtask to ambiguous labels."""
    for name, cells in fields.items():
        pairs = list(zip(paired.subtasks, cells, strict=True))
        filled = [pair for pair in pairs if pair[1]]
        are_texts = all(isinstance(cell, str) for _, cell in filled)
        if are_texts and _is_gold(name) and _has_ambiguous_code(paired, cells):
            yield name, [f"{cell} ({subtask})" if cell else "" for subtask, cell in pairs]
        elif not (are_texts and is_id_column(name) and len(set(filled)) == len(filled)):
            yield name, cells


def _has_ambiguous_code(paired: PairedRows, labels: Sequence[object]) -> bool:
    """Return whether a label such as 1 or A may mean different things in different subtasks."""
    subtasks, targets = defaultdict(set), defaultdict(set)
    for subtask, label, row in zip(paired.subtasks, labels, paired.first, strict=True):
        subtasks[label].add(subtask)
        targets[label].add(row.target.strip().lower())
    shared = (code for code in subtasks if len(subtasks[code]) > 1 and _CODE.fullmatch(str(code)))
    return any(len(targets[code]) > 1 or "" in targets[code] for code in shared)
