"""The store in which the dashboard saves its users' analyses as they work."""

import hashlib
import os
import re
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.options import Slot
from nlpeval.core.request import Request
from nlpeval.core.view import View
from nlpeval.inputs.tables.cells import as_text
from nlpeval.store import annotations, quota
from nlpeval.store.annotations import TagEdit
from nlpeval.store.cases import CaseStore
from nlpeval.store.contents import StoredFiles
from nlpeval.store.database import Database, StoreError
from nlpeval.store.home import home_folder
from nlpeval.store.saved import copies, records
from nlpeval.store.saved.analysis import Analysis
from nlpeval.store.saved.records import FileRecord, RecordError, RequestRecord, Tasks
from nlpeval.utils.wording import listed, shortened

T = TypeVar("T")
_ID = re.compile(r"[0-9a-f]{32}")


class UnknownAnalysis(StoreError):
    """The analysis to change does not exist, for example because another tab has deleted it."""


@dataclass(frozen=True)
class AnalysisSummary:
    """One line in the list of stored analyses."""

    id: str
    task: str
    title: str
    changed: datetime
    bytes: int  # Including the files that it shares with other analyses.
    annotated: int  # The number of examples with a tag or a note.


class Store:
    """The stored analyses, as seen by the server's owner or by one visitor to the dashboard.

    Each user lists and deletes only the analyses that they created. Anyone who has an analysis's
    id can load and change it. The store is safe to use from any thread or process. A change is on
    disk when its method returns, and a method that fails raises a `StoreError` and changes nothing.

    Args:
        tasks: The registered tasks, by name. Stored requests are checked against them.
        folder: The store's folder, by default `NLPEVAL_HOME`. The first change creates it.
        visitor: The visitor's id, or an empty string for the owner.
    """

    def __init__(self, tasks: Tasks, folder: Path | None = None, *, visitor: str = "") -> None:
        self.folder = (folder or home_folder()).expanduser().absolute()
        self.visitor = visitor
        self._tasks = tasks
        self._limit = quota.visitor_limit() if visitor else None
        self._database = Database(self.folder, hide_path=bool(visitor))
        self._files = StoredFiles(self.folder)
        self.cases = CaseStore(self._database, self._limit, visitor)

    # Reading.

    def load(self, analysis_id: str) -> Analysis | None:
        """Return an analysis, if it exists. Its files are stored copies with the original names."""
        if not _ID.fullmatch(analysis_id):
            return None
        with self._database.read() as connection:
            sql = "SELECT request, view FROM analyses WHERE id = ?"
            if (row := connection.execute(sql, [analysis_id]).fetchone()) is None:
                return None
            try:
                request, view = self._decode(row[0]), records.from_json(View, row[1])
            except RecordError as error:
                advice = "Open it with the version of nlpeval that saved it."
                raise StoreError(f"This analysis cannot be opened: {error}. {advice}") from None
            return Analysis(request, view, annotations.read(connection, analysis_id))

    def recent(self, limit: int = 20) -> list[AnalysisSummary]:
        """List this user's analyses, the most recently changed first."""
        sql = "SELECT id, task, title, changed FROM analyses WHERE owner = ? ORDER BY changed DESC"
        summaries = []
        with self._database.read() as connection:
            rows = connection.execute(f"{sql} LIMIT ?", [self.visitor, limit]).fetchall()
            for key, task, title, when in rows:
                changed, size = datetime.fromtimestamp(when, UTC), quota.bytes_used(connection, key)
                annotated = len(annotations.read(connection, key))
                summaries.append(AnalysisSummary(key, task, title, changed, size, annotated))
        return summaries

    def owns(self, analysis_id: str) -> bool:
        """Return whether this user created the analysis."""
        sql = "SELECT 1 FROM analyses WHERE id = ? AND owner = ?"
        return bool(self._database.rows(sql, analysis_id, self.visitor))

    def visitors_analyses(self) -> int:
        """Count the analyses that visitors have stored. A visitor always gets 0."""
        sql = "SELECT 1 FROM analyses WHERE owner != ''"
        return 0 if self.visitor else len(self._database.rows(sql))

    def tags(self, analysis_id: str) -> list[str]:
        """Return the tags that an analysis uses, the oldest first."""
        sql = "SELECT tag FROM tags WHERE analysis = ? GROUP BY tag ORDER BY min(rowid)"
        return [tag for [tag] in self._database.rows(sql, analysis_id)]

    def bytes_used(self, analysis_id: str | None = None) -> int:
        """Return the size of one analysis or, by default, of the whole store."""
        with self._database.read() as connection:
            return quota.bytes_used(connection, analysis_id)

    # Changing.

    def create(self, analysis: Analysis) -> str:
        """Store a new analysis with copies of its files, and return its random id."""
        analysis_id = secrets.token_hex(16)

        def insert(connection: Connection) -> None:
            with self._within_limit(connection, analysis_id, is_upload=True):
                row = [analysis_id, time.time(), records.to_json(analysis.view), self.visitor]
                connection.execute("INSERT INTO analyses VALUES (?, '', '', ?, '', ?, ?)", row)
                self._put_request(connection, analysis_id, analysis.request)
                annotations.insert(connection, analysis_id, analysis.annotations)

        self._write_with_files(insert)
        return analysis_id

    def edit_request(
        self,
        analysis_id: str,
        change: Callable[[Request], Request],
        renamed: Sequence[tuple[str, str]] = (),
    ) -> Request:
        """Change an analysis's request, and return the new one as `load` would.

        Args:
            analysis_id: The analysis.
            change: Takes the latest request and returns the new one. Other writers wait for it,
                so it must be quick, and must not write to the store.
            renamed: The old and new name of each renamed system, so that its tags are moved too.
        """

        def edit(connection: Connection) -> Request:
            sql = "SELECT request FROM analyses WHERE id = ?"
            request = self._decode(connection.execute(sql, [analysis_id]).fetchone()[0])
            if (changed := change(request)) != request:
                for old, new in renamed:
                    annotations.rename_system(connection, analysis_id, old, new)
            return self._put_request(connection, analysis_id, changed)

        return self._write_with_files(partial(self._edit, analysis_id, edit))

    def keep(self, analysis_id: str, file: File) -> File:
        """Store a copy of an uploaded file, and return a `File` that points to that copy."""
        copy = partial(self._copy, analysis_id=analysis_id, file=file)
        return self._file(self._write_with_files(partial(self._edit, analysis_id, copy)))

    def set_view(self, analysis_id: str, view: View) -> None:
        """Replace an analysis's view."""
        sql, row = "UPDATE analyses SET view = ? WHERE id = ?", [records.to_json(view), analysis_id]
        self._write(analysis_id, lambda connection: connection.execute(sql, row))

    def edit_tags(self, analysis_id: str, edit: TagEdit) -> TagEdit:
        """Add and remove tags, and return the part of the edit that changed something."""
        return self._write(analysis_id, lambda each: annotations.edit_tags(each, analysis_id, edit))

    def set_note(
        self, analysis_id: str, example: str, note: str, *, in_place_of: Sequence[str] | None = None
    ) -> None:
        """Replace the note on an example. A blank note removes it.

        Args:
            analysis_id: The analysis.
            example: The example's key.
            note: The new text.
            in_place_of: The versions of the note that this user has seen. Text that someone else
                has written since is kept, above the new text.
        """

        def write(connection: Connection) -> None:
            annotations.set_note(connection, analysis_id, example, note, in_place_of)

        self._write(analysis_id, write)

    def delete(self, analysis_id: str) -> None:
        """Delete an analysis if it is this user's, with the files that no other analysis uses."""
        if _ID.fullmatch(analysis_id):
            self._delete("id = ? AND owner = ?", analysis_id, self.visitor)

    def delete_all(self) -> None:
        """Delete all of this user's analyses."""
        self._delete("owner = ?", self.visitor)

    def delete_visitors_analyses(self) -> None:
        """Delete the analyses of all visitors. For a visitor, this does nothing."""
        if not self.visitor:
            self._delete("owner != ''")

    def adopt(self, visitor: str) -> None:
        """Give a visitor's analyses and failure cases to this user, when the visitor signs in."""

        def move(connection: Connection) -> None:
            for sql in (
                "UPDATE analyses SET owner = ? WHERE owner = ?",
                "UPDATE OR IGNORE cases SET owner = ? WHERE owner = ?",
                # If both have edited the same bundled case, the visitor's becomes a separate case.
                "UPDATE cases SET owner = ?, key = hex(randomblob(4)) WHERE owner = ?",
            ):
                connection.execute(sql, [self.visitor, visitor])

        self._database.write(move)

    # Transactions.

    def _write(self, analysis_id: str, change: Callable[[Connection], T]) -> T:
        return self._database.write(partial(self._edit, analysis_id, change))

    def _write_with_files(self, change: Callable[[Connection], T]) -> T:
        """Run a transaction that may copy files. If it fails, remove the new copies."""
        earlier = self._files.digests()
        try:
            result = self._database.write(change, may_use_reserve=False)
        except InputError:
            with suppress(StoreError):
                remove = partial(self._files.remove_unused, self._files.digests() - earlier)
                self._database.write(remove, may_use_reserve=False)
            raise
        self._database.create_reserve()
        return result

    def _edit(
        self, analysis_id: str, change: Callable[[Connection], T], connection: Connection
    ) -> T:
        """Change an existing analysis within the storage limit, and record the time."""
        sql = "UPDATE analyses SET changed = ? WHERE id = ?"
        if not connection.execute(sql, [time.time(), analysis_id]).rowcount:
            raise UnknownAnalysis("This change was not saved: the analysis has been deleted.")
        with self._within_limit(connection, analysis_id, is_upload=False):
            return change(connection)

    def _within_limit(
        self, connection: Connection, analysis_id: str, *, is_upload: bool
    ) -> AbstractContextManager[None]:
        size = partial(quota.bytes_used, connection, analysis_id)
        return quota.enforce(self._limit, connection, size, is_upload=is_upload)

    def _delete(self, where: str, *values: str) -> None:
        def delete_rows(connection: Connection) -> set[str]:
            sql = f"SELECT sha256 FROM files JOIN analyses ON analysis = id WHERE {where}"
            digests = {digest for [digest] in connection.execute(sql, values)}
            connection.execute(f"DELETE FROM analyses WHERE {where}", values)
            return digests

        # Files go in a second transaction, so that a kill never leaves an analysis without them.
        digests = self._database.write(delete_rows)
        self._database.write(partial(self._files.remove_unused, digests))

    # Requests and their files.

    def _put_request(self, connection: Connection, analysis_id: str, request: Request) -> Request:
        def store_file(slot: Slot, file: File) -> FileRecord:
            is_too_large = copies.is_too_large_to_copy(slot, file) and not self._files.holds(file)
            if is_too_large and isinstance(file.content, Path):
                return FileRecord(name=file.name, path=str(file.content.absolute()))
            return self._copy(connection, analysis_id, file)

        task = self._tasks[request.task]
        text = records.to_json(records.encode_request(request, task, store_file))
        stored = self._decode(text)
        sql = "UPDATE analyses SET task = ?, title = ?, request = ? WHERE id = ?"
        connection.execute(sql, [request.task, _title(stored), text, analysis_id])
        return stored

    def _copy(self, connection: Connection, analysis_id: str, file: File) -> FileRecord:
        if isinstance(file.content, Path) and self._files.holds(file):
            digest, content = file.content.name, None
        else:
            content = copies.stored_bytes(file)
            digest = hashlib.sha256(content).hexdigest()
        is_known = connection.execute("SELECT 1 FROM files WHERE sha256 = ?", [digest]).fetchone()
        if not is_known and self._files.path(digest).exists():
            connection.execute("INSERT OR IGNORE INTO foreign_files VALUES (?)", [digest])
        with self._within_limit(connection, analysis_id, is_upload=True):  # Before it is written.
            row = [analysis_id, digest, copies.stored_size(file)]
            connection.execute("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", row)
        if content is not None:
            self._files.add(digest, content)
        return FileRecord(name=file.name, sha256=digest, may_be_text=file.may_be_text)

    def _file(self, record: FileRecord) -> File:
        path = Path(record.path) if record.path else self._files.path(str(record.sha256))
        return File(record.name, path, may_be_text=record.may_be_text)

    def _decode(self, text: str) -> Request:
        """Parse a stored request. A file that was too large to copy is left out if it is gone."""
        record = records.from_json(RequestRecord, text)
        for slot, files in list(record.files.items()):
            if any(file.path and not os.path.isfile(file.path) for file in files):
                del record.files[slot]
        return records.decode_request(record, self._tasks, self._file)


def _title(request: Request) -> str:
    """Return a title made of the systems' names and the first gold file's name.

    >>> _title(Request(task="bias", files={"table": (File("data/pairs.csv", b""),)}))
    'pairs.csv'
    """
    gold = (file for files in request.files.values() for file in files if isinstance(file, File))
    systems = listed((system.name for system in request.systems), 3)
    first_file = next((file.path.name for file in gold), "")
    title = " on ".join(filter(None, [systems, first_file])) or "No files yet"
    return shortened(as_text(title), 120)
