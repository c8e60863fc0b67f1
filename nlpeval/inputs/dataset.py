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
        owner: The name under which its file was given in the request, or `None` if its outputs are
            in the gold file. One file can hold several systems.
        outputs: Its output for each row, or `None` where it has none.
        details: Its other columns that the task uses, such as probabilities, by role name.
        table: Its columns, with the rows in the dataset's order.
        paired_by: How its rows were paired with the gold rows.
        file: Its table in the file's original row order. The system's extra files are joined to it.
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
        inputs: The input columns that the data has, such as the question, by role name.
        extras: The user's other columns.
        systems: Each system's outputs. The first is the baseline.
        all_systems: The `SystemOutputs.owner` of each system, by its name before any system was
            renamed or left out.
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
