"""The columns that a user brought, as features."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from nlpeval.analysis.slices.phrasing import Phrases, for_names
from nlpeval.core.evaluation import Feature, Features, Value
from nlpeval.inputs.tables.cells import as_number, key, plain_name, unpacked
from nlpeval.inputs.tables.table import Table

_NAMES_AN_OUTCOME = re.compile(
    r"(^|_)((in)?correct(ness)?|wrong|errors?|pred(s|icted|ictions?)?|loss|logits?|confidence"
    r"|prob(s|a|abilit(y|ies))?|outputs?|em|exact(_match)?|f1|accuracy|bleu\w*|chrf|rouge\w*"
    r"|x?comet\w*|metricx|gemba|mqm|esa|judge|bertscore|human|rating|score)\d*(_|$)"
)
_DOCUMENT = r"doc|document|conv|conversation|dialog|dialogue"
_ROW = (
    r"seg|segment|sent|sentence|line|row|example|sample|item|instance|record|pair|prompt|question"
    r"|query|q|passage|paragraph|context|article|story|talk|thread|session|file|text|u|gu|uu"
)
_NAMES_A_ROW_OR_DOCUMENT = re.compile(
    rf"((\w+_)?({_DOCUMENT}|{_ROW})_?)?(id|idx|index)"
    rf"|({_DOCUMENT}|{_ROW})_?(no|nr|num|number)|({_DOCUMENT})(_?name)?|line|row|unnamed_\d+"
)
_NAMES_AN_ID = re.compile(r".*([\W_](?i:id)|[a-z]I[Dd])")  # As speaker_id, but not as valid.
_PHRASES_BY_NAME = {
    "domain": "{rows} from the {value} domain",
    "genre": "{rows} from the {value} genre",
    "dataset": "{rows} from {value}",
    "split": "{rows} from the {value} split",
    "subset": "{rows} from the {value} subset",
    "category": "{rows} in the {value} category",
    "topic": "{rows} about {value}",
    "subject": "{rows} about {value}",
    "origlang": "{rows} first written in “{value}”",
}
_YES, _NO = {"yes", "true"}, {"no", "false"}
_MISSING = {"", "na", "n/a", "nan", "null", "none", "-"}
_FEW_ROWS = 20


def with_columns(
    features: Features, columns: Mapping[str, Sequence[object]], reserved: Collection[str] = ()
) -> Features:
    """The user's columns as features, then the built-in ones; of both, those that vary.

    A column takes the place of a built-in feature of its name. One with a `reserved` name, which
    the task gives to a feature of the output, is renamed.
    """
    brought = {
        f"{name} (column)" if name in reserved else name: _feature(name, cells, values)
        for name, cells in columns.items()
        if (values := _column_values(cells)) is not None
    }
    # A record may hold the gold answer too, so its fields select rows but are not searched.
    brought |= {
        path: replace(_feature(path, cells, values), searchable=False)
        for path, cells in nested_columns(columns).items()
        if (values := _column_values(cells)) is not None
    }
    built_in = {name: feature for name, feature in features.items() if name not in brought}
    offered = brought | built_in
    return {name: feature for name, feature in offered.items() if len(set(feature.values)) > 1}


def nested_columns(columns: Mapping[str, Sequence[object]]) -> dict[str, Sequence[object]]:
    """Return the fields of those columns that hold records, by path.

    >>> nested_columns({"doc": [{"topic": "art"}, {}], "year": ["1", "2"]})
    {'doc.topic': ['art', '']}
    """
    table = Table("", columns, ())
    return {path: table.column(path) for path in table.paths(columns)}


def is_id_column(column: str) -> bool:
    """Whether it says where a row is, and so not why it is hard."""
    return bool(_NAMES_A_ROW_OR_DOCUMENT.fullmatch(plain_name(column)))


def _feature(name: str, cells: Sequence[object], values: Sequence[Value]) -> Feature:
    plain = plain_name(name)
    is_place = is_id_column(name)
    if (is_place or _NAMES_AN_ID.fullmatch(name)) and _are_numbers_of_groups(values):
        # As they were written, since a long id does not fit a float.
        pairs = zip(cells, values, strict=True)
        values = [() if value is None else (key(str(unpacked(cell))),) for cell, value in pairs]
    return Feature(
        values,
        searchable=not (is_place or _NAMES_AN_OUTCOME.search(plain)),
        phrases=_phrases(plain, values),
    )


def _are_numbers_of_groups(values: Sequence[Value]) -> bool:
    """Numbers that never repeat group nothing, and stay numbers so that ranges select rows."""
    numbers = [value for value in values if isinstance(value, int | float)]
    return len(set(numbers)) < len(numbers)


def _phrases(plain: str, values: Sequence[Value]) -> Phrases:
    """Empty where the general wording is as good as any."""
    names = {name for value in set(values) if isinstance(value, tuple) for name in value}
    if names and {name.lower() for name in names} <= _YES | _NO:
        marks = {name: "marked" if name.lower() in _YES else "not marked" for name in names}
        return for_names(special={n: f"{{rows}} {mark} “{{feature}}”" for n, mark in marks.items()})
    return for_names(_PHRASES_BY_NAME.get(plain, ""))


def _column_values(column: Sequence[object]) -> Sequence[Value] | None:
    """Numbers or tuples of tags; `None` if the column cannot group rows."""
    cells = [unpacked(cell) for cell in column]
    if all(isinstance(cell, str) for cell in cells):
        texts = set(cells)
        parsed = {text: as_number(text) for text in texts if text.strip().lower() not in _MISSING}
        if parsed and None not in parsed.values():
            return [parsed.get(cell) for cell in cells]
        if len(texts) == len(cells) > _FEW_ROWS:  # Free text or ids.
            return None
    rows = [cell.split(";") if isinstance(cell, str) else cell for cell in cells]
    if not all(isinstance(row, list) and all(isinstance(tag, str) for tag in row) for row in rows):
        return None
    return [tuple(key(tag) for tag in row if tag.strip()) for row in rows]
