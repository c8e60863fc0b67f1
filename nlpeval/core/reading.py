"""How a file was read. Every result shows this, so that a misreading is seen at a glance."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nlpeval.core.score import Record


@dataclass(frozen=True, kw_only=True)
class FileReading:
    name: str
    system: str | None = None  # Whose file it is; the gold data is no system's.
    format: str
    rows: int  # Those that were used.
    columns: tuple[str, ...] = ()  # What a role can be given to. Plain lines have none.
    # Every role that it was searched for, with the columns that play it.
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    roles_for_several: tuple[str, ...] = ()  # Those that can take more than one column.
    paired: str = ""  # How its rows met the gold data's, as in "by position".
    left_out: Mapping[str, int] = field(default_factory=dict)  # Rows, by the reason.
    removed: tuple[str, ...] = ()  # The markup that was taken out of its texts.
    first_rows: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # By column.

    @property
    def filled_roles(self) -> dict[str, tuple[str, ...]]:
        return {role: columns for role, columns in self.roles.items() if columns}

    def to_dict(self) -> Record:
        return {
            "name": self.name,
            "system": self.system,
            "format": self.format,
            "rows": self.rows,
            "roles": {role: list(columns) for role, columns in self.filled_roles.items()},
            "paired": self.paired or None,
            "left_out": [{"rows": rows, "reason": why} for why, rows in self.left_out.items()],
            "removed": list(self.removed),
        }
