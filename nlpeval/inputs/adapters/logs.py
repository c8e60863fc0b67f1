"""Helpers for the adapters that read the logs of evaluation harnesses.

Each adapter returns a table with the columns `id`, `subtask`, `input`, `target`, `prompt`,
`output`, `scores` (a number or a list for each metric) and `fields` (the example's other data).
Each harness adds a few columns of its own.
"""

import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from nlpeval.core.notices import InputError
from nlpeval.inputs.files.records import table_from_records
from nlpeval.inputs.files.source import Source
from nlpeval.inputs.tables.cells import as_text, fields_in
from nlpeval.inputs.tables.table import Table

Json = dict[str, Any]
_WRONG_STRUCTURE = (ValueError, TypeError, LookupError, AttributeError, OverflowError)
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error)


@contextmanager
def reading_log(
    source: Source, *errors: type[Exception], line: int | None = None
) -> Iterator[None]:
    """Turn the errors that a damaged or edited log causes into an `InputError`."""
    caught = _WRONG_STRUCTURE + _DAMAGE + errors
    try:
        yield
    except InputError:
        raise
    except caught as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        problem = f"the log cannot be read ({cause}). Check that it is complete and unedited."
        raise source.error(problem, line) from None


def parse_json(data: bytes | str) -> Any:
    """Parse JSON, which may start with a byte-order mark. This is faster than `json.loads`."""
    from pydantic_core import from_json  # Slow to import.

    return from_json(data.removeprefix(b"\xef\xbb\xbf") if isinstance(data, bytes) else data)


def flattened(record: Json) -> dict[str, object]:
    """Return a record's innermost fields as text, by their paths.

    >>> flattened({"level": 2, "translation": {"en": "Yes"}})
    {'level': '2', 'translation.en': 'Yes'}
    """
    return dict(pair for name, value in as_text(record).items() for pair in fields_in(value, name))


def log_table(source: Source, format_name: str, rows: Mapping[str, Json], **roles: str) -> Table:
    """Return a table of the rows, sorted by id. `roles` gives the column that plays each role."""
    records = [{"id": name, **rows[name]} for name in sorted(rows, key=natural_order)]
    columns = {role: (column,) for role, column in {"output": "output", **roles}.items()}
    return replace(table_from_records(source.name, records), format=format_name, roles=columns)


def natural_order(name: str) -> list[tuple[int, str]]:
    """Return a sort key that orders the numbers in a name by their values.

    >>> sorted(["set10", "set2", "10", "9"], key=natural_order)
    ['9', '10', 'set2', 'set10']
    """
    parts = enumerate(re.split(r"(\d+)", name))
    return [(len(part) if place % 2 else 0, part) for place, part in parts]
