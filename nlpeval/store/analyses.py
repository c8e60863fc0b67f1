"""The analyses that the dashboard keeps as its users work."""

import hashlib
import re
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

from nlpeval.core.analysis import Analysis
from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.options import Slot
from nlpeval.core.request import Request
from nlpeval.core.view import View
from nlpeval.inputs.tables.cells import as_text
from nlpeval.saved import copies, records
from nlpeval.saved.records import FileRecord, RecordError, RequestRecord
from nlpeval.store import annotations, space
from nlpeval.store.annotations import TagEdit
from nlpeval.store.cases import Casebook
from nlpeval.store.contents import Contents
from nlpeval.store.database import Database, StoreError, StoreFull
from nlpeval.store.home import home_folder
from nlpeval.store.space import Cap, Usage
from nlpeval.tasks.registry import TASKS
from nlpeval.utils.wording import listed, shortened

__all__ = ["Entry", "Store", "StoreError", "StoreFull", "UnknownAnalysis"]

T = TypeVar("T")
_ID = re.compile(r"[0-9a-f]{32}")


class UnknownAnalysis(StoreError):
    """A change to an analysis that is not there, as when another tab has deleted it."""


@dataclass(frozen=True, kw_only=True)
class Entry:
    """An analysis in a list."""

    id: str
    task: str
    title: str
    changed: datetime
    bytes: int  # With the files that it shares with others.
    annotated: int  # Examples with a tag or a note.


class Store:
    """Safe to use from any thread or process. What a call has returned from is on disk.

    A call that fails raises a `StoreError`, and changes nothing. Making a store touches no file.
    """

    def __init__(self, folder: Path | None = None, *, visitor: str = "") -> None:
        """Open the store as its owner, or as the visitor with this id.

        Everyone lists and deletes only the analyses that they created. Anyone who has an
        analysis's id can load and change it.
        """
        self.folder = (folder or home_folder()).expanduser().absolute()
        self.visitor = visitor
        self.cap = Cap.from_environment() if visitor else None
        self._database = Database(self.folder, hide_path=bool(visitor))
        self._contents = Contents(self.folder)

    def casebook(self) -> Casebook:
        return Casebook(self._database, self.cap, self.visitor)

    # Reading.

    def load(self, analysis_id: str) -> Analysis | None:
        """Its files are paths in the store, under the names that they had."""

        def query(connection: Connection) -> Analysis | None:
            sql = "SELECT request, view FROM analyses WHERE id = ?"
            if (row := connection.execute(sql, [analysis_id]).fetchone()) is None:
                return None
            view = records.from_json(View, row[1])
            return Analysis(self._request(row[0]), view, annotations.read(connection, analysis_id))

        try:
            return self._database.read(query, None) if _ID.fullmatch(analysis_id) else None
        except RecordError as error:
            raise StoreError(
                f"This analysis cannot be opened: {error.message}. Open it with the version of "
                "nlpeval that saved it."
            ) from None

    def recent(self, limit: int = 20) -> list[Entry]:
        """List this user's analyses, the most recently changed first."""

        def query(connection: Connection) -> list[Entry]:
            rows = connection.execute(
                "SELECT id, task, title, changed FROM analyses WHERE owner = ? "
                "ORDER BY changed DESC LIMIT ?",
                [self.visitor, limit],
            )
            return [
                Entry(
                    id=analysis_id,
                    task=task,
                    title=title,
                    changed=datetime.fromtimestamp(changed, UTC),
                    bytes=space.bytes_of(connection, analysis_id),
                    annotated=len(annotations.read(connection, analysis_id)),
                )
                for analysis_id, task, title, changed in rows.fetchall()
            ]

        return self._database.read(query, [])

    def owns(self, analysis_id: str) -> bool:
        """Return whether this user created the analysis."""
        return self._count("id = ? AND owner = ?", [analysis_id, self.visitor]) > 0

    def visitors_analyses(self) -> int:
        """Count the analyses that visitors have stored. Only the owner is told."""
        return 0 if self.visitor else self._count("owner != ''", [])

    def _count(self, where: str, values: Sequence[str]) -> int:
        sql = f"SELECT count(*) FROM analyses WHERE {where}"
        return self._database.read(lambda each: int(each.execute(sql, values).fetchone()[0]), 0)

    def tags(self, analysis_id: str) -> list[str]:
        """Those in use, the oldest first."""
        sql = "SELECT tag FROM tags WHERE analysis = ? GROUP BY tag ORDER BY min(rowid)"
        return self._database.read(
            lambda connection: [row[0] for row in connection.execute(sql, [analysis_id])], []
        )

    def bytes_used(self, analysis_id: str | None = None) -> int:
        """By one analysis, or by all."""
        if analysis_id is None:
            return self._database.read(space.bytes_in_all, 0)
        return self._database.read(lambda connection: space.bytes_of(connection, analysis_id), 0)

    # Changing.

    def create(self, analysis: Analysis) -> str:
        """Copy an analysis in, and give its id, which cannot be guessed."""
        analysis_id = secrets.token_hex(16)
        view = records.to_json(analysis.view)

        def insert(connection: Connection) -> None:
            connection.execute(
                "INSERT INTO analyses VALUES (?, '', '', ?, '', ?, ?)",
                [analysis_id, time.time(), view, self.visitor],
            )
            self._put_request(connection, analysis_id, analysis.request)
            annotations.insert(connection, analysis_id, analysis.annotations)

        self._upload(analysis_id, insert, is_new=True)
        return analysis_id

    def edit_request(
        self,
        analysis_id: str,
        change: Callable[[Request], Request],
        renamed: Sequence[tuple[str, str]] = (),
    ) -> Request:
        """Apply `change` to the latest request, and give the new one as `load` would.

        Other writers wait for `change`, so it must be quick, and must not itself write here.
        `renamed` has the old and new name of each system that it renames, so that tags follow.
        """

        def edit(connection: Connection) -> Request:
            sql = "SELECT request FROM analyses WHERE id = ?"
            request = self._request(connection.execute(sql, [analysis_id]).fetchone()[0])
            if (changed := change(request)) != request:
                for old, new in renamed:
                    annotations.rename_system(connection, analysis_id, old, new)
            return self._put_request(connection, analysis_id, changed)

        return self._upload(analysis_id, edit)

    def keep(self, analysis_id: str, file: File) -> File:
        """Copy an upload in. What comes back equals the same file in a loaded request."""
        return self._upload(
            analysis_id, lambda connection: self._file(self._copy(connection, analysis_id, file))
        )

    def set_view(self, analysis_id: str, view: View) -> None:
        row = [records.to_json(view), analysis_id]
        sql = "UPDATE analyses SET view = ? WHERE id = ?"
        self._change(analysis_id, lambda connection: connection.execute(sql, row))

    def edit_tags(self, analysis_id: str, edit: TagEdit) -> TagEdit:
        """Add and remove tags, and return the part of the edit that changed something."""
        return self._change(
            analysis_id, lambda each: annotations.edit_tags(each, analysis_id, edit)
        )

    def set_note(
        self, analysis_id: str, example: str, note: str, *, in_place_of: Sequence[str] | None = None
    ) -> None:
        """A blank note removes the one that is there.

        `in_place_of` has the texts that its writer has seen. Any other stays, above the new one.
        """

        def write(connection: Connection) -> None:
            sql = "SELECT note FROM notes WHERE analysis = ? AND example = ?"
            row = connection.execute(sql, [analysis_id, as_text(example)]).fetchone()
            unseen = _unseen(row[0], in_place_of) if row and in_place_of is not None else ""
            text = "\n\n".join(filter(None, [unseen, note]))
            annotations.set_note(connection, analysis_id, example, text)

        self._change(analysis_id, write)

    def delete(self, analysis_id: str) -> None:
        """Remove an analysis if it is this user's, with the files that no other analysis uses."""
        if _ID.fullmatch(analysis_id):
            self._delete("id = ? AND owner = ?", [analysis_id, self.visitor])

    def delete_all(self) -> None:
        """Remove all of this user's analyses."""
        self._delete("owner = ?", [self.visitor])

    def delete_visitors_analyses(self) -> None:
        """Remove the analyses of all visitors. Only the owner can."""
        if not self.visitor:
            self._delete("owner != ''", [])

    def adopt(self, visitor: str) -> None:
        """Take over a visitor's analyses and failure cases, when their browser signs in."""

        def move(connection: Connection) -> None:
            for sql in (
                "UPDATE analyses SET owner = ? WHERE owner = ?",
                "UPDATE OR IGNORE cases SET owner = ? WHERE owner = ?",
                # If both have edited the same bundled case, the visitor's becomes a separate case.
                "UPDATE cases SET owner = ?, key = hex(randomblob(4)) WHERE owner = ?",
            ):
                connection.execute(sql, [self.visitor, visitor])

        self._database.write(move, may_use_reserve=True)

    # Transactions.

    def _change(
        self,
        analysis_id: str,
        change: Callable[[Connection], T],
        *,
        is_new: bool = False,
        is_upload: bool = False,
    ) -> T:
        def within_cap(connection: Connection) -> T:
            sql = "UPDATE analyses SET changed = ? WHERE id = ?"
            if not is_new and not connection.execute(sql, [time.time(), analysis_id]).rowcount:
                raise UnknownAnalysis("This was not saved: the analysis has been deleted.")
            if self.cap is None:
                return change(connection)
            before = Usage.measured(connection, analysis_id)
            outcome = change(connection)
            self.cap.check(before, Usage.measured(connection, analysis_id), is_upload=is_new)
            return outcome

        return self._database.write(within_cap, may_use_reserve=not is_upload)

    def _upload(
        self, analysis_id: str, change: Callable[[Connection], T], *, is_new: bool = False
    ) -> T:
        """A change that may copy files. If it fails, they do not stay."""
        earlier = self._contents.digests()
        try:
            outcome = self._change(analysis_id, change, is_new=is_new, is_upload=True)
        except InputError:
            with suppress(StoreError):
                self._remove_if_unused(self._contents.digests() - earlier, may_use_reserve=False)
            raise
        self._database.hold_reserve()
        return outcome

    def _delete(self, where: str, values: Sequence[str]) -> None:
        def delete_rows(connection: Connection) -> set[str]:
            sql = f"SELECT sha256 FROM files JOIN analyses ON analysis = id WHERE {where}"
            digests = {row[0] for row in connection.execute(sql, values)}
            connection.execute(f"DELETE FROM analyses WHERE {where}", values)
            return digests

        # Files go only once the rows are gone for good, so no kill leaves an analysis without them.
        digests = self._database.write(delete_rows, may_use_reserve=True)
        self._remove_if_unused(digests, may_use_reserve=True)

    def _remove_if_unused(self, digests: set[str], *, may_use_reserve: bool) -> None:
        def remove(connection: Connection) -> None:
            sql = "SELECT sha256 FROM files UNION SELECT sha256 FROM foreign_files"
            self._contents.remove(digests - {row[0] for row in connection.execute(sql)})

        self._database.write(remove, may_use_reserve=may_use_reserve)

    # Requests and their files.

    def _put_request(self, connection: Connection, analysis_id: str, request: Request) -> Request:
        def keep(slot: Slot, file: File) -> FileRecord:
            stays = copies.is_too_large_to_copy(slot, file) and not self._contents.holds(file)
            if stays and isinstance(file.content, Path):
                return FileRecord(name=file.name, path=str(file.content.absolute()))
            return self._copy(connection, analysis_id, file)

        text = records.to_json(records.encode_request(request, TASKS[request.task], keep))
        stored = self._request(text)
        connection.execute(
            "UPDATE analyses SET task = ?, title = ?, request = ? WHERE id = ?",
            [request.task, _title(stored), text, analysis_id],
        )
        return stored

    def _copy(self, connection: Connection, analysis_id: str, file: File) -> FileRecord:
        if isinstance(file.content, Path) and self._contents.holds(file):
            digest, content = file.content.name, None
        else:
            content = copies.stored_bytes(file)
            digest = hashlib.sha256(content).hexdigest()
        is_known = connection.execute("SELECT 1 FROM files WHERE sha256 = ?", [digest]).fetchone()
        if not is_known and self._contents.path(digest).exists():
            connection.execute("INSERT OR IGNORE INTO foreign_files VALUES (?)", [digest])
        before = Usage.measured(connection, analysis_id) if self.cap else None
        row = [analysis_id, digest, copies.stored_size(file)]
        connection.execute("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", row)
        if self.cap and before:  # Before any byte is written.
            self.cap.check(before, Usage.measured(connection, analysis_id), is_upload=True)
        if content is not None:
            self._contents.add(digest, content)
        return FileRecord(name=file.name, sha256=digest, may_be_text=file.may_be_text)

    def _file(self, record: FileRecord) -> File:
        path = Path(record.path) if record.path else self._contents.path(str(record.sha256))
        return File(record.name, path, may_be_text=record.may_be_text)

    def _request(self, text: str) -> Request:
        """A file that was too large to copy is left out once it is gone. No score needs it."""
        request = records.decode_request(records.from_json(RequestRecord, text), TASKS, self._file)
        for slot in TASKS[request.task].slots:
            file = request.optional_file(slot) if slot.is_only_shown else None
            if isinstance(file, File) and not (
                self._contents.holds(file) or copies.stored_size(file)
            ):
                request = request.with_files(slot)
        return request


def _title(request: Request) -> str:
    """
    >>> _title(Request(task="bias", files={"table": (File("data/pairs.csv", b""),)}))
    'pairs.csv'
    """
    gold = (file for files in request.files.values() for file in files if isinstance(file, File))
    systems = listed((system.name for system in request.systems), 3)
    first_file = next((file.path.name for file in gold), "")
    title = " on ".join(filter(None, [systems, first_file])) or "No files yet"
    return shortened(as_text(title), 120)


def _unseen(stored: str, seen: Sequence[str]) -> str:
    """What another writer has put there.

    >>> _unseen("mine", ["", "mine"]), _unseen("theirs\\n\\nmine", ["", "mine"])
    ('', 'theirs')
    """
    if stored in seen:
        return ""
    return min((stored.removesuffix(f"\n\n{text}") for text in seen), key=len, default=stored)
