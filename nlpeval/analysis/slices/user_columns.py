"""Turning the extra columns of the user's files into features."""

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
_NAMES_AN_ID = re.compile(r".*([\W_](?i:id)|[a-z]I[Dd])")  # Matches “speaker_id”, but not “valid”.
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
    """Return the user's columns as features, followed by the built-in features.

    Features with only one value are left out. A column replaces a built-in feature of the same
    name. A column with a `reserved` name, which the task uses for a feature of the output, is
    renamed.
    """
    own = {
        f"{name} (column)" if name in reserved else name: feature
        for name, cells in columns.items()
        if (feature := _feature(name, cells))
    }
    # A nested record may contain the gold answer, so its fields are not searched.
    for path, cells in nested_columns(columns).items():
        if feature := _feature(path, cells):
            own[path] = replace(feature, searchable=False)
    offered = own | {name: feature for name, feature in features.items() if name not in own}
    return {name: feature for name, feature in offered.items() if len(set(feature.values)) > 1}


def nested_columns(columns: Mapping[str, Sequence[object]]) -> dict[str, Sequence[object]]:
    """Return the fields of those columns that hold records, by path.

    >>> nested_columns({"doc": [{"topic": "art"}, {}], "year": ["1", "2"]})
    {'doc.topic': ['art', '']}
    """
    table = Table("", columns, ())
    return {path: table.column(path) for path in table.paths(columns)}


def is_id_column(column: str) -> bool:
    """Return whether a column's name says that it identifies a row or a document."""
    return bool(_NAMES_A_ROW_OR_DOCUMENT.fullmatch(plain_name(column)))


def _feature(name: str, cells: Sequence[object]) -> Feature | None:
    if (values := _column_values(cells)) is None:
        return None
    plain, is_id = plain_name(name), is_id_column(name)
    if (is_id or _NAMES_AN_ID.fullmatch(name)) and _are_numbers_of_groups(values):
        # Keep the ids as text, because a long one does not fit in a float.
        pairs = zip(cells, values, strict=True)
        values = [() if value is None else (key(str(unpacked(cell))),) for cell, value in pairs]
    searchable = not (is_id or _NAMES_AN_OUTCOME.search(plain))
    return Feature(values, searchable=searchable, phrases=_phrases(plain, values))


def _are_numbers_of_groups(values: Sequence[Value]) -> bool:
    """Return whether some numeric ids repeat, which means that they name groups of rows."""
    numbers = [value for value in values if isinstance(value, int | float)]
    return len(set(numbers)) < len(numbers)


def _phrases(plain: str, values: Sequence[Value]) -> Phrases:
    """Return the wording for a column's slices, or nothing if the general wording will do."""
    names = {name for value in set(values) if isinstance(value, tuple) for name in value}
    if names and {name.lower() for name in names} <= _YES | _NO:
        marks = {name: "marked" if name.lower() in _YES else "not marked" for name in names}
        return for_names(special={n: f"{{rows}} {mark} “{{feature}}”" for n, mark in marks.items()})
    return for_names(_PHRASES_BY_NAME.get(plain, ""))


def _column_values(column: Sequence[object]) -> Sequence[Value] | None:
    """Return each row's number or tuple of tags, or `None` if the column cannot group rows."""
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
