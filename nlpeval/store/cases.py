"""The failure cases that one person has added or edited, kept beside the analyses."""

import json
from dataclasses import dataclass
from sqlite3 import Connection

from nlpeval.store import space
from nlpeval.store.database import Database, StoreFull
from nlpeval.store.space import Cap, Usage
from nlpeval.studies.stress.cases import Case, from_fields, gallery

MAX_CASES = 50


@dataclass(frozen=True)
class Casebook:
    """Under a bundled case's key, a case is an edit of that one."""

    database: Database
    cap: Cap | None
    owner: str

    def load(self) -> dict[str, Case]:
        """By key, the oldest first."""

        def query(connection: Connection) -> list[tuple[str, str]]:
            sql = "SELECT key, fields FROM cases WHERE owner = ? ORDER BY rowid"
            return connection.execute(sql, [self.owner]).fetchall()

        rows: list[tuple[str, str]] = self.database.read(query, [])
        return {key: from_fields(json.loads(text), gallery().get(key)) for key, text in rows}

    def put(self, key: str, case: Case) -> None:
        def change(connection: Connection) -> None:
            before = self._usage(connection)
            connection.execute(
                "INSERT INTO cases VALUES (?, ?, ?) "
                "ON CONFLICT (owner, key) DO UPDATE SET fields = excluded.fields",
                [self.owner, key, json.dumps(case.fields())],
            )
            sql = "SELECT count(*) FROM cases WHERE owner = ?"
            if connection.execute(sql, [self.owner]).fetchone()[0] > MAX_CASES:
                raise StoreFull(f"This was not saved: you have {MAX_CASES} cases. Delete one.")
            if self.cap:
                self.cap.check(before, self._usage(connection), is_upload=False)

        self.database.write(change, may_use_reserve=True)

    def remove(self, key: str) -> None:
        sql, row = "DELETE FROM cases WHERE owner = ? AND key = ?", [self.owner, key]
        self.database.write(lambda connection: connection.execute(sql, row), may_use_reserve=True)

    def _usage(self, connection: Connection) -> Usage:
        sql = "SELECT ifnull(sum(length(fields)), 0) FROM cases WHERE owner = ?"
        [owned] = connection.execute(sql, [self.owner]).fetchone()
        return Usage(space.bytes_in_all(connection), owned)
