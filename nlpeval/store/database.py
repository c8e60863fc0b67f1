"""The store's SQLite file: its tables, its transactions, and what its failures mean to a user.

Each call has a connection of its own, so threads share nothing. The journal is SQLite's default:
a write-ahead log would not work in a home folder on a network, nor be readable on a full disk.
"""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from nlpeval.core.notices import InputError
from nlpeval.core.writing import DISK_FULL_ERRORS

T = TypeVar("T")

_VERSION_1 = (
    """CREATE TABLE analyses (
        id TEXT PRIMARY KEY,
        task TEXT NOT NULL,
        title TEXT NOT NULL,
        changed REAL NOT NULL,
        request TEXT NOT NULL,
        view TEXT NOT NULL)""",
    # Every file that an analysis has ever had, so that an edit can be undone.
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
# Each upgrades a database from the version before it.
_MIGRATIONS = (_VERSION_1, _VERSION_2, _VERSION_3, _VERSION_4)
VERSION = len(_MIGRATIONS)
_PATIENCE = 60  # Seconds to wait for another writer, which may be copying a large file.
_RESERVE = 2**20  # Bytes held back, and given up when the disk is full.
_CREATING = threading.Lock()  # A new database is empty until its tables are committed.
_ELSEWHERE = "set NLPEVAL_HOME to another folder"


class StoreError(InputError):
    """The store could not do what was asked. All that it held before is still there."""


class StoreFull(StoreError):
    """There is no room, on the disk or within the visitors' cap."""


class Database:
    def __init__(self, folder: Path, *, hide_path: bool) -> None:
        self._folder = folder
        self._path = folder / "analyses.sqlite"
        self._reserve = folder / "reserve"
        self._place = "the server's data folder" if hide_path else str(folder)

    def read(self, query: Callable[[sqlite3.Connection], T], if_empty: T) -> T:
        """What `query` finds at one moment. Reading makes no file."""
        with _CREATING:
            if not self._exists():
                return if_empty
        with self._explaining_failure(), self._connection() as connection:
            connection.execute("BEGIN")
            if self._version(connection) == VERSION:
                return query(connection)
        return self.write(query, may_use_reserve=True)  # This upgrades the database first.

    def write(self, change: Callable[[sqlite3.Connection], T], *, may_use_reserve: bool) -> T:
        """All of `change` or none of it, with no other writer at work, and on disk on return."""
        try:
            return self._write(change)
        except StoreFull:
            if not (may_use_reserve and os.path.isfile(self._reserve)):
                raise
        with self._explaining_failure():
            self._reserve.unlink(missing_ok=True)
        return self._write(change)

    def _write(self, change: Callable[[sqlite3.Connection], T]) -> T:
        with self._explaining_failure():
            with _CREATING:
                if not self._exists():
                    self._create()
            return self._transaction(change)

    def _exists(self) -> bool:
        """Return whether there is a database. SQLite would take an empty file for a new one."""
        if not os.path.isfile(self._path):
            return False
        if self._path.stat().st_size == 0:
            raise self._damaged("the file is empty")
        return True

    def _create(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.touch(mode=0o600)
        try:
            self._transaction(lambda _: None)
        finally:
            if self._path.stat().st_size == 0:  # As on a full disk.
                self._path.unlink()

    def _transaction(self, change: Callable[[sqlite3.Connection], T]) -> T:
        with self._connection() as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")  # A deleted note is overwritten.
            connection.execute("BEGIN IMMEDIATE")
            self._upgrade(connection)
            outcome = change(connection)
            connection.execute("COMMIT")
            return outcome

    def _upgrade(self, connection: sqlite3.Connection) -> None:
        for version in range(self._version(connection), VERSION):
            for statement in _MIGRATIONS[version]:
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {version + 1}")

    def hold_reserve(self) -> None:
        """Keep room for notes, and for deleting: that too needs room, for its journal."""
        with suppress(OSError):
            if not self._reserve.exists():
                self._reserve.touch(mode=0o600)
                self._reserve.write_bytes(os.urandom(_RESERVE))  # A disk may compress zeros.

    def disk_full(self) -> StoreFull:
        return StoreFull(
            f"This was not saved: the disk that holds {self._place} is full. Earlier work is "
            f"safe. Free some room, delete an analysis, or {_ELSEWHERE}."
        )

    def _connection(self) -> closing[sqlite3.Connection]:
        """Closing it takes back whatever was not committed."""
        return closing(sqlite3.connect(self._path, timeout=_PATIENCE, isolation_level=None))

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            raise StoreError(
                f"A newer nlpeval keeps its analyses in {self._place}. Upgrade, or {_ELSEWHERE}."
            )
        return version

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno in DISK_FULL_ERRORS:
                raise self.disk_full() from None
            raise self._unwritable(error.strerror) from None
        except sqlite3.DatabaseError as error:
            raise self._meaning(error) from None

    def _meaning(self, error: sqlite3.DatabaseError) -> StoreError:
        code = getattr(error, "sqlite_errorcode", None)  # Python's own errors have none.
        # SQLite reports a user's quota, or a limit on a file's size, as a failed write.
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE):
            return self.disk_full()
        if code == sqlite3.SQLITE_BUSY:
            return StoreError(f"Another program has locked {self._place}. Close it, and try again.")
        if isinstance(error, sqlite3.OperationalError):
            return self._unwritable(str(error))
        return self._damaged(str(error))

    def _damaged(self, cause: str) -> StoreError:
        return StoreError(
            f"{self._path.name} in {self._place} is damaged ({cause}). Put a backup in its "
            f"place, move it away, or {_ELSEWHERE}."
        )

    def _unwritable(self, cause: str | None) -> StoreError:
        return StoreError(
            f"Work cannot be saved in {self._place} ({cause}). Make it a folder that can be "
            f"written to, or {_ELSEWHERE}."
        )
