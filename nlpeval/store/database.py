"""The store's SQLite file: its tables, its transactions, and its error messages.

Each call opens its own connection, so threads share nothing. The journal is SQLite's default,
because a write-ahead log does not work on a network drive and cannot be read on a full disk.
"""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Any, TypeVar

from nlpeval.core.notices import InputError
from nlpeval.store.writing import DISK_FULL_ERRORS

T = TypeVar("T")

_VERSION_1 = (
    """CREATE TABLE analyses (
        id TEXT PRIMARY KEY,
        task TEXT NOT NULL,
        title TEXT NOT NULL,
        changed REAL NOT NULL,
        request TEXT NOT NULL,
        view TEXT NOT NULL)""",
    # Every file that an analysis has ever used, so that an edit can be undone.
    """CREATE TABLE files (
        analysis TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
        sha256 TEXT NOT NULL,
        bytes INTEGER NOT NULL,
        PRIMARY KEY (analysis, sha256))""",
    """CREATE TABLE tags (
        analysis TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
        example TEXT NOT NULL,
        tag TEXT NOT NULL,
        PRIMARY KEY (analysis, example, tag))""",
    """CREATE TABLE notes (
        analysis TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
        example TEXT NOT NULL,
        note TEXT NOT NULL,
        PRIMARY KEY (analysis, example))""",
)
_VERSION_2 = (
    # A visitor's id, or the empty string for the owner.
    "ALTER TABLE analyses ADD COLUMN owner TEXT NOT NULL DEFAULT ''",
    # Version 1 created this table when the first case was saved.
    """CREATE TABLE IF NOT EXISTS cases (
        owner TEXT NOT NULL,
        key TEXT NOT NULL,
        fields TEXT NOT NULL,
        PRIMARY KEY (owner, key))""",
)
_VERSION_3 = (
    # Copies that were in the folder before this database used them. They are never removed, since
    # a database that was moved away may need them.
    "CREATE TABLE foreign_files (sha256 TEXT PRIMARY KEY)",
)
_VERSION_4 = (
    # A tag belongs to a system's output. Earlier tags get the empty string, for no system.
    "ALTER TABLE tags RENAME TO earlier_tags",
    """CREATE TABLE tags (
        analysis TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
        example TEXT NOT NULL,
        tag TEXT NOT NULL,
        system TEXT NOT NULL,
        PRIMARY KEY (analysis, example, tag, system))""",
    "INSERT INTO tags SELECT analysis, example, tag, '' FROM earlier_tags ORDER BY rowid",
    "DROP TABLE earlier_tags",
)
# Each entry upgrades a database from the version before it.
_MIGRATIONS = (_VERSION_1, _VERSION_2, _VERSION_3, _VERSION_4)
VERSION = len(_MIGRATIONS)
_TIMEOUT_SECONDS = 60  # How long to wait for another writer, which may be copying a large file.
_RESERVE_BYTES = 2**20
_CREATION_LOCK = threading.Lock()  # A new database is an empty file until its tables are committed.
_ELSEWHERE = "set NLPEVAL_HOME to another folder"


class StoreError(InputError):
    """An operation on the store failed. Everything that was stored before is still there."""


class StoreFull(StoreError):
    """The disk is full, or a visitor has reached the storage limit."""


class Database:
    """The SQLite file in a store's folder. All its failures are raised as a `StoreError`."""

    def __init__(self, folder: Path, *, hide_path: bool) -> None:
        self._path = folder / "analyses.sqlite"
        self._reserve = folder / "reserve"
        self._place = "the server's data folder" if hide_path else str(folder)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Open a read transaction. If there is no database yet, an empty one in memory is read."""
        with _CREATION_LOCK:
            path = self._path if self._exists() else ":memory:"
        with self._explain_errors(), self._connect(path) as connection:
            connection.execute("BEGIN")
            yield connection

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Return all rows of one query."""
        with self.read() as connection:
            return connection.execute(sql, values).fetchall()

    def write(self, change: Callable[[Connection], T], *, may_use_reserve: bool = True) -> T:
        """Run a function in a write transaction, and return its result once that is on disk.

        Args:
            change: Makes the changes. If it raises an error, none of them is kept.
            may_use_reserve: Whether to delete the reserve file and try again if the disk is full.
        """
        try:
            with self._explain_errors():
                self._create()
                with self._connect(self._path) as connection, connection:
                    connection.execute("BEGIN IMMEDIATE")
                    return change(connection)
        except StoreFull:
            if not (may_use_reserve and os.path.isfile(self._reserve)):
                raise
        with self._explain_errors():
            self._reserve.unlink(missing_ok=True)
        return self.write(change, may_use_reserve=False)

    def create_reserve(self) -> None:
        """Set aside some disk space, so that notes and deletions still work on a full disk."""
        with suppress(OSError):
            if not self._reserve.exists():
                self._reserve.touch(mode=0o600)
                self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))  # A disk may compress zeros.

    def _exists(self) -> bool:
        """Return whether the database file exists, and raise an error if it is empty.

        An empty file is damaged, but SQLite would silently use it as a new database.
        """
        exists = os.path.isfile(self._path)
        if exists and self._path.stat().st_size == 0:
            raise self._damaged("the file is empty")
        return exists

    def _create(self) -> None:
        """Create the database if there is none."""
        with _CREATION_LOCK:
            if self._exists():
                return
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            try:
                with self._connect(self._path):
                    pass
            finally:
                if self._path.stat().st_size == 0:  # As on a full disk.
                    self._path.unlink()

    @contextmanager
    def _connect(self, path: Path | str) -> Iterator[Connection]:
        """Open a connection, and upgrade the tables if they are from an earlier release."""
        connection = sqlite3.connect(path, timeout=_TIMEOUT_SECONDS, isolation_level=None)
        with closing(connection):
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")  # A deleted note is overwritten.
            if self._version(connection) < VERSION:
                connection.execute("BEGIN IMMEDIATE")
                # Read the version again, as another process may just have upgraded it.
                for migration in _MIGRATIONS[self._version(connection) :]:
                    for statement in migration:
                        connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {VERSION}")
                connection.commit()
            yield connection

    def _version(self, connection: Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            problem = f"The analyses in {self._place} were stored by a newer version of nlpeval."
            raise StoreError(f"{problem} Upgrade nlpeval, or {_ELSEWHERE}.")
        return version

    @contextmanager
    def _explain_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError) as error:
            raise self._store_error(error) from None

    def _store_error(self, error: OSError | sqlite3.DatabaseError) -> StoreError:
        code = getattr(error, "sqlite_errorcode", None)
        # SQLite reports a disk quota, or a limit on a file's size, as a failed write.
        is_full = code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)
        if is_full or (isinstance(error, OSError) and error.errno in DISK_FULL_ERRORS):
            return StoreFull(
                f"This change was not saved: the disk that holds {self._place} is full. Your "
                f"earlier work is safe. Free some space, delete an analysis, or {_ELSEWHERE}."
            )
        if code == sqlite3.SQLITE_BUSY:
            return StoreError(f"Another program has locked {self._place}. Close it, and try again.")
        if isinstance(error, OSError | sqlite3.OperationalError):
            cause = error.strerror if isinstance(error, OSError) else error
            problem = f"Your work cannot be saved in {self._place} ({cause})."
            return StoreError(f"{problem} Make that a writable folder, or {_ELSEWHERE}.")
        return self._damaged(str(error))

    def _damaged(self, cause: str) -> StoreError:
        problem = f"{self._path.name} in {self._place} is damaged ({cause})."
        return StoreError(f"{problem} Restore it from a backup, move it away, or {_ELSEWHERE}.")
