"""The record of how a file was read, which every result shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nlpeval.core.score import Record


@dataclass(frozen=True, kw_only=True)
class FileReading:
    """How a file was read: its format, the columns used, how rows were paired and any left out."""

    name: str
    system: str | None = None  # The system that it belongs to, or `None` for gold data.
    format: str
    rows: int  # The number of rows that were used.
    columns: tuple[str, ...] = ()  # The columns that can be assigned. Plain text has none.
    # Every role that it was searched for, with the columns that play it.
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    roles_for_several: tuple[str, ...] = ()  # Those that can take more than one column.
    paired: str = ""  # How its rows were paired with the gold rows, as in "by position".
    left_out: Mapping[str, int] = field(default_factory=dict)  # Rows, by the reason.
    removed: tuple[str, ...] = ()  # The markup that was taken out of its texts.
    first_rows: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # By column.

    @property
    def filled_roles(self) -> dict[str, tuple[str, ...]]:
        """The roles, such as `reference`, for which a column was found, with those columns."""
        return {role: columns for role, columns in self.roles.items() if columns}

    def to_dict(self) -> Record:
        """Return this record of how the file was read, as it appears in the JSON output."""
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
