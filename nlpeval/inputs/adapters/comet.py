"""Reading the text that `comet-score` prints, and the JSON file that it writes."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from nlpeval.inputs.files.decode import DecodedText
from nlpeval.inputs.files.jsontext import looks_like_json, read_json
from nlpeval.inputs.files.records import table_from_records
from nlpeval.inputs.tables.cells import as_text
from nlpeval.inputs.tables.roles import ID
from nlpeval.inputs.tables.table import Table

_PRINTED = re.compile(r"(?m)^(?:(.*)\t)?Segment \d+\tscore: (\S+)")


def read_comet(text: DecodedText) -> Table | None:
    """Return a row for each system and segment."""
    rows = [{"system": system, "comet": score} for system, score in _PRINTED.findall(text.content)]
    if not rows and looks_like_json(text.content):
        lists, *others = as_text(list(read_json(text).values()))
        if not others and isinstance(lists, dict) and not ID.among(list(lists)):
            rows = _rows_of(lists)
    table = table_from_records(text.source.name, rows)
    return replace(table, format="comet-score's output") if rows else None


def _rows_of(lists: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return a row for each score, given each system's list of records or of numbers."""
    if not all(isinstance(scores, list) for scores in lists.values()) or "columns" in lists:
        return []
    return [
        {**(row if isinstance(row, dict) else {"score": row}), "system": system}
        for system in lists
        for row in lists[system]
    ]
