"""How much the store holds, and how much visitors may add."""

import math
import os
from dataclasses import dataclass
from sqlite3 import Connection
from typing import NamedTuple, Self

from nlpeval.store.database import StoreError, StoreFull
from nlpeval.utils.wording import quoted

_VARIABLE, _DEFAULT_MB = "NLPEVAL_MAX_STORED_MB", "5000"
_FOR_ONE_ANALYSIS = 0.1  # Of the whole.
_FOR_UPLOADS = 0.9  # Of either cap. The rest is kept for notes.
_ROW = 64  # Bytes that a row costs besides its text, roughly.


def bytes_in_all(connection: Connection) -> int:
    """A file counts once, however many analyses use it."""
    total: int = connection.execute(
        """SELECT (page_count - freelist_count) * page_size
            + (SELECT ifnull(sum(bytes), 0) FROM (SELECT DISTINCT sha256, bytes FROM files))
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    ).fetchone()[0]
    return total


def bytes_of(connection: Connection, analysis_id: str) -> int:
    total: int = connection.execute(
        """SELECT ifnull(sum(bytes + :row), 0) FROM (
            SELECT bytes FROM files WHERE analysis = :id
            UNION ALL SELECT length(request) + length(view) FROM analyses WHERE id = :id
            UNION ALL SELECT length(CAST(example || tag || system AS BLOB)) FROM tags
                WHERE analysis = :id
            UNION ALL SELECT length(CAST(example || note AS BLOB)) FROM notes WHERE analysis = :id
        )""",
        {"id": analysis_id, "row": _ROW},
    ).fetchone()[0]
    return total


class Usage(NamedTuple):
    in_all: int
    of_analysis: int

    @classmethod
    def measured(cls, connection: Connection, analysis_id: str) -> Self:
        return cls(bytes_in_all(connection), bytes_of(connection, analysis_id))


@dataclass(frozen=True)
class Cap:
    in_all: int  # Bytes.

    @classmethod
    def from_environment(cls) -> Self:
        given = os.environ.get(_VARIABLE) or _DEFAULT_MB
        try:
            size = float(given) * 10**6
        except ValueError:
            size = math.nan
        if not 0 <= size < math.inf:
            raise StoreError(f"{_VARIABLE} is {quoted(given)}. Set it to a number of megabytes.")
        return cls(int(size))

    @property
    def of_analysis(self) -> int:
        return int(self.in_all * _FOR_ONE_ANALYSIS)

    def check(self, before: Usage, after: Usage, *, is_upload: bool) -> None:
        """Refuse a change that grows past the cap. One that takes no more room always passes."""
        if after.of_analysis <= before.of_analysis:
            return
        share = _FOR_UPLOADS if is_upload else 1
        if after.of_analysis > share * self.of_analysis:
            raise StoreFull(
                f"This was not saved: on this server an analysis may take "
                f"{self.of_analysis / 10**6:,g} MB, with the files that it once had. Earlier work "
                "is safe. Start another analysis, or use smaller files."
            )
        if after.in_all > share * self.in_all:
            raise StoreFull(
                "This was not saved: the server's space for analyses is full. Earlier work is "
                f"safe. Delete an analysis, or ask whoever runs the server to raise {_VARIABLE}."
            )
