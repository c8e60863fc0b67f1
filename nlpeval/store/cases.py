"""Storing the failure cases that a user has added or edited on the dashboard."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from sqlite3 import Connection

from nlpeval.store import quota
from nlpeval.store.database import Database, StoreFull

MAX_CASES = 50
CaseFields = Mapping[str, Sequence[str]]  # What `Case.fields` returns.


@dataclass(frozen=True)
class CaseStore:
    """Stores the failure cases (examples where a metric goes wrong) that one user has written.

    If a stored case has the key of a case that ships with nlpeval, it is the user's edited version.
    """

    database: Database
    limit: float | None  # See `quota.enforce`.
    owner: str

    def load(self) -> dict[str, CaseFields]:
        """Return the fields of each case by its key, the oldest first."""
        sql = "SELECT key, fields FROM cases WHERE owner = ? ORDER BY rowid"
        return {key: json.loads(text) for key, text in self.database.rows(sql, self.owner)}

    def put(self, key: str, fields: CaseFields) -> None:
        """Add a case, or replace the one with this key."""

        def insert(connection: Connection) -> None:
            def sizes() -> list[int]:
                sql = "SELECT length(fields) FROM cases WHERE owner = ?"
                return [size for [size] in connection.execute(sql, [self.owner])]

            on_conflict = "ON CONFLICT (owner, key) DO UPDATE SET fields = excluded.fields"
            sql = f"INSERT INTO cases VALUES (?, ?, ?) {on_conflict}"
            with quota.enforce(self.limit, connection, lambda: sum(sizes())):
                connection.execute(sql, [self.owner, key, json.dumps(fields)])
            if len(sizes()) > MAX_CASES:
                raise StoreFull(f"You can save at most {MAX_CASES} cases. Delete one first.")

        self.database.write(insert)

    def remove(self, key: str) -> None:
        """Delete the case with this key, if there is one."""
        sql = "DELETE FROM cases WHERE owner = ? AND key = ?"
        self.database.write(lambda connection: connection.execute(sql, [self.owner, key]))
