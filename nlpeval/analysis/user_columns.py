"""The columns that a user brought, as features."""

import re
from collections.abc import Collection, Mapping, Sequence

from nlpeval.core.evaluation import Feature, Features, Value
from nlpeval.formats.columns import plain_name
from nlpeval.formats.table import as_number, key, unpacked

_NAMES_AN_OUTCOME = re.compile(
    r"(^|_)((in)?correct(ness)?|wrong|errors?|pred(s|icted|ictions?)?|loss|logits?|confidence"
    r"|prob(s|a|abilit(y|ies))?|outputs?|em|exact(_match)?|f1|accuracy|bleu\w*|chrf|rouge\w*"
    r"|comet|bertscore|human|rating|score)\d*(_|$)"
)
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
        f"{name} (column)" if name in reserved else name: Feature(
            values, searchable=not _NAMES_AN_OUTCOME.search(plain_name(name))
        )
        for name, cells in columns.items()
        if (values := _column_values(cells)) is not None
    }
    built_in = {name: feature for name, feature in features.items() if name not in brought}
    offered = brought | built_in
    return {name: feature for name, feature in offered.items() if len(set(feature.values)) > 1}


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
