"""Measuring the store's size, and limiting how much visitors can add to it."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from sqlite3 import Connection

from nlpeval.store.database import StoreError, StoreFull
from nlpeval.utils.wording import quoted

_VARIABLE, _DEFAULT_MB = "NLPEVAL_MAX_STORED_MB", "5000"
_ANALYSIS_SHARE = 0.1  # The share of the whole limit that one analysis may use.
_UPLOAD_SHARE = 0.9  # Uploads stop at this share of either limit. The rest is kept for notes.

# A file counts once, however many analyses use it.
_STORE_SIZE = """SELECT (page_count - freelist_count) * page_size
    + (SELECT ifnull(sum(bytes), 0) FROM (SELECT DISTINCT sha256, bytes FROM files))
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
# A row takes about 64 bytes besides its text.
_ANALYSIS_SIZE = """SELECT ifnull(sum(bytes + 64), 0) FROM (
    SELECT bytes FROM files WHERE analysis = :id
    UNION ALL SELECT length(request) + length(view) FROM analyses WHERE id = :id
    UNION ALL SELECT length(CAST(example || tag || system AS BLOB)) FROM tags WHERE analysis = :id
    UNION ALL SELECT length(CAST(example || note AS BLOB)) FROM notes WHERE analysis = :id)"""


def bytes_used(connection: Connection, analysis_id: str | None = None) -> int:
    """Return the size of one analysis or, by default, of the whole store."""
    sql = _STORE_SIZE if analysis_id is None else _ANALYSIS_SIZE
    return int(connection.execute(sql, {"id": analysis_id}).fetchone()[0])


def visitor_limit() -> float:
    """Return the size of the store, in bytes, at which visitors can add no more."""
    given = os.environ.get(_VARIABLE) or _DEFAULT_MB
    with suppress(ValueError):
        if 0 <= float(given) < math.inf:
            return float(given) * 10**6
    raise StoreError(f"{_VARIABLE} is {quoted(given)}. Set it to a number of megabytes.")


@contextmanager
def enforce(
    limit: float | None, connection: Connection, size: Callable[[], int], *, is_upload: bool = False
) -> Iterator[None]:
    """Raise `StoreFull` if the block adds data past a limit. A change that adds none is allowed.

    Args:
        limit: The limit for the whole store, in bytes. The owner has none.
        connection: The transaction in which the block makes its change.
        size: Returns the size of what the block changes: an analysis, or a user's failure cases.
        is_upload: Whether to apply the lower limits for uploads.
    """
    before = 0 if limit is None else size()
    yield
    if limit is None or (after := size()) <= before:
        return
    allowed = limit * _UPLOAD_SHARE if is_upload else limit
    if after > allowed * _ANALYSIS_SHARE:
        megabytes = limit * _ANALYSIS_SHARE / 10**6
        raise StoreFull(
            f"This change was not saved: on this server an analysis may take {megabytes:,g} MB "
            "at most, and files that you removed from it still count. Start a new analysis, or use "
            "smaller files."
        )
    if bytes_used(connection) > allowed:
        raise StoreFull(
            "This change was not saved: the server's storage is full. Your earlier work is safe. "
            f"Delete an analysis, or ask the server's owner to raise {_VARIABLE}."
        )
