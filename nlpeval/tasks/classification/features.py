"""What can make a labelled example hard."""

import re
from collections.abc import Mapping, Sequence

from nlpeval.core.evaluation import Feature, Features
from nlpeval.formats.columns import plain_name
from nlpeval.formats.table import Table
from nlpeval.tasks.classification.measures import Rows
from nlpeval.tasks.classification.reading import Task
from nlpeval.tasks.features import flags, lengths, overlap, with_own_columns
from nlpeval.text.tokens import has_negation, has_number

Columns = Mapping[str, Sequence[object]]
_BOOKKEEPING = re.compile(
    r"\w*id[x\d]?|old_index|\w+_parse|label\d|(start|end)\d|span\d_index|version|mark"
)
_CATEGORIES = ("lexical_semantics", "predicate_argument_structure", "logic", "knowledge")


def extra_columns(task: Task, table: Table, rows: Rows) -> Columns:
    """The columns that play no role, less the benchmarks' ids, parses and offsets."""
    used = [column for role in task.roles for column in table.find_all(role)]
    return {
        name: rows.first(cells)
        for name, cells in table.others(used).items()
        if not (task.benchmarks and _BOOKKEEPING.fullmatch(plain_name(name)))
    }


def example_features(
    task: Task,
    texts: Mapping[str, Sequence[str]],
    inputs: Sequence[str],
    labels: Sequence[object],
    extras: Columns,
) -> Features:
    features = _diagnostic_categories(extras)
    if task.name == "multirc":
        features["right options"] = Feature([str(own).count("true") for own in labels])
    else:  # A narrow range of gold scores lowers any correlation, so that is no finding.
        features["label"] = Feature(labels, searchable=task.name != "stsb", order=task.labels)
    features["length"] = lengths(inputs)
    if len(texts) > 1 and task.name != "wsc":  # WSC's second text is a span of its first.
        first, second, *_ = texts.values()
        shorter_first = (sorted(pair, key=len) for pair in zip(first, second, strict=True))
        features["word overlap (%)"] = Feature([overlap(*pair) for pair in shorter_first])
    features["negation"] = flags(map(has_negation, inputs))
    features["numbers"] = flags(map(has_number, inputs))
    return with_own_columns(features, extras)


def _diagnostic_categories(extras: Columns) -> dict[str, Feature]:
    """A row is in a coarse category if it has any fine tag in that category's column."""
    names = [name for name in extras if plain_name(name) in _CATEGORIES]
    rows = zip(*(extras[name] for name in names), strict=True)
    tags = [tuple(name for name, cell in zip(names, row, strict=True) if cell) for row in rows]
    return {"category": Feature(tags)} if names else {}
