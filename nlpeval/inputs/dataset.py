"""What the pipeline returns: the gold data and each system's outputs, row by row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from nlpeval.core.notices import Notice
from nlpeval.core.reading import FileReading
from nlpeval.inputs.tables.table import Table

# How rows were paired, from the least sure way. Rows of one table count as paired by a key.
PairedBy = Literal["position", "row numbers", "key"]


@dataclass(frozen=True, eq=False, kw_only=True)
class SystemOutputs:
    """One system's part of a dataset.

    Attributes:
        name: The system's name.
        given_name: Its name before the user renamed it.
        owner: The request's system whose file it is in, or `None` if it is in the gold file.
        outputs: Its output for each row, or `None` where it has none.
        details: The values of those of the schema's `details` that it has, by role.
        table: Its columns, with the rows in the dataset's order.
        paired_by: How these rows were found.
        file: Its rows in their own order. Side tables join to these.
        rows: For each row of the dataset, the row of `file`, or `None`.
    """

    name: str
    given_name: str
    owner: str | None
    outputs: Sequence[Any]
    details: Mapping[str, Sequence[Any]]
    table: Table
    paired_by: PairedBy
    file: Table
    rows: Sequence[int | None]

    @property
    def missing_rows(self) -> list[int]:
        """The dataset's rows that the system has no output for."""
        rows = () if isinstance(self.rows, range) else self.rows
        return [row for row, own_row in enumerate(rows) if own_row is None]


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """The rows to score.

    Attributes:
        ids: Each row's id.
        gold: Each row's gold value. Empty if the gold role is optional and absent.
        inputs: The values of those of the schema's `inputs` that the data has, by role.
        extras: The user's other columns.
        systems: Each system's outputs. The first is the baseline.
        all_systems: The owner of each system, before any was renamed or left out.
        table: The gold data's columns. It stays the same object while only systems change.
        notices: The pipeline's notices, including its questions.
        readings: How each file was read, the gold data first.
    """

    ids: Sequence[str]
    gold: Sequence[Any]
    inputs: Mapping[str, Sequence[Any]]
    extras: Mapping[str, Sequence[object]]
    systems: Sequence[SystemOutputs]
    all_systems: Mapping[str, str | None]
    table: Table
    notices: Sequence[Notice]
    readings: Sequence[FileReading]

    def texts(self, role: str) -> Sequence[str]:
        """Return an input's values, or blanks if the data lacks it."""
        return self.inputs.get(role) or [""] * len(self.ids)
