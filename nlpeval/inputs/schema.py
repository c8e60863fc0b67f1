"""What a task's input looks like. A task declares this, and the pipeline does the reading."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from nlpeval.core.options import COLUMNS, KEEP_MARKUP, STRIP_MARKUP, Argument, Slot
from nlpeval.inputs.joining.pairing import PairingTest
from nlpeval.inputs.load import TextAdapter
from nlpeval.inputs.tables.roles import ID, SYSTEM, Role, role_names
from nlpeval.inputs.tables.table import Table

TableAdapter = Callable[[Table], Table]  # Returns any other tool's table as it is.

MARKUP_OPTIONS = (KEEP_MARKUP, STRIP_MARKUP)


@dataclass(frozen=True, kw_only=True, eq=False)
class Schema:
    """The files of a task, and the roles of their columns.

    A slot is an argument that takes files, and a role is the purpose of a column. If only one of
    `gold_slot` and `output_slot` has files, those files hold both the gold data and the outputs.

    Attributes:
        unit: What a row is, such as "question".
        gold_slot: Holds the gold data. Further files in it add to each row's list of gold values.
        output_slot: Holds each system's outputs.
        gold: The role of the ground truth.
        output: The role of a system's output. If several columns have this role, each is read as a
            separate system. The exception is a task whose output is a list, such as key phrases:
            several columns that the user chose are then joined into one system's list.
        id: Identifies a row in any of the files.
        inputs: Other columns of the gold data, such as the question.
        details: Other columns of a system's file, such as its probabilities.
        input_files: Slots for files that hold one of the `inputs`.
        detail_files: A system's slots for files that hold one of the `details`.
        text_adapters: Read a known tool's text format.
        adapters: Reshape a known tool's table, before roles are assigned.
        find_outputs: Given a system's table and the gold values, assigns roles to columns that can
            only be recognised from the gold values, such as a probability column for each class.
        has_system_column: Whether a `system` column can split a table's rows into systems.
        split_columns: A function for tables that have one column per system of something other
            than outputs, such as scores. It returns a table for each system, or `{}` if the table
            is not laid out that way.
        merge_repeats: Merges a system's rows for one example, once its outputs are cleaned.
        not_features: A pattern for the names of columns that should not become features.
        first_row_number: The id of the first row, where the data has no ids.
        trusts_ids: If true, a table that has an id column is always joined on that column. If
            false, any shared column, such as the question, may be used instead, and may be shown
            as the id of rows that have none.
        missing: What happens to a row that a system has no output for. "blank" gives it the output
            `None`, with a warning. "ask" asks the user first. "subset" is like "blank", but if most
            rows have no output from any system, those rows are left out. "unscored" is like "blank"
            without the warning.
        unscored_rows: Given the gold table and the systems' tables, returns the rows to leave out.
        unscored_reason: Why `unscored_rows` are left out, as words that follow "rows with". Set it
            if the user asked to leave them out. They then get a notice instead of a warning.
        needs_output: Given a row's gold value, returns whether to report a missing output.
        tests_pairing: Whether the pipeline checks that outputs are paired with the right gold rows.
            False if the task does that itself, after it converts the outputs to labels.
        test_key: Tests how well a system's rows match the gold values, to choose between two join
            keys. It is for outputs that do not look like the gold values, such as class numbers
            when the gold labels are names.
    """

    unit: str
    gold_slot: Slot | None
    output_slot: Slot
    gold: Role
    output: Role
    id: Role = ID
    inputs: Sequence[Role] = ()
    details: Sequence[Role] = ()
    input_files: Mapping[Slot, Role] = field(default_factory=dict)
    detail_files: Mapping[Slot, Role] = field(default_factory=dict)
    text_adapters: Sequence[TextAdapter] = ()
    adapters: Sequence[TableAdapter] = ()
    find_outputs: Callable[[Table, Sequence[Any]], Table] = lambda table, gold: table
    has_system_column: bool = False
    split_columns: Callable[[Table], dict[str, Table]] = lambda table: {}
    merge_repeats: TableAdapter = lambda table: table
    not_features: str = ""
    first_row_number: int = 0
    trusts_ids: bool = False
    missing: Literal["blank", "ask", "subset", "unscored"] = "blank"
    unscored_rows: Callable[[Table, Sequence[Table]], Collection[int]] = lambda gold, outputs: ()
    unscored_reason: str = ""
    needs_output: Callable[[Any], bool] = lambda gold: True
    tests_pairing: bool = True
    test_key: Callable[[Sequence[Any], Table], PairingTest] | None = None

    @property
    def gold_roles(self) -> tuple[Role, ...]:
        """The roles to look for in a gold file."""
        return self.id, self.gold, *self.inputs

    @property
    def output_roles(self) -> tuple[Role, ...]:
        """The roles to look for in a system's file."""
        return self.id, self.output, *self.details, *([SYSTEM] if self.has_system_column else [])

    @property
    def roles(self) -> tuple[Role, ...]:
        """The roles to look for in a file that holds both gold data and outputs."""
        return *self.gold_roles, *self.output_roles[1:]

    @property
    def role_names(self) -> tuple[str, ...]:
        """The names that `--column` accepts."""
        return role_names(self.roles)

    def output_columns(self, table: Table) -> list[str]:
        """Return the columns that a system produced, which must not be used as join keys."""
        if self.trusts_ids and table.roles[self.id.name]:
            return [name for name in table.columns if name not in table.roles[self.id.name]]
        return [column for role in self.output_roles[1:] for column in table.roles[role.name]]

    @property
    def arguments(self) -> tuple[Argument, ...]:
        """The file arguments and the options that affect how the input is read."""
        slots = self.gold_slot, self.output_slot, *self.input_files, *self.detail_files
        return *filter(None, slots), COLUMNS, *MARKUP_OPTIONS


def rows_without_gold(role: Role, gold: Table, _outputs: Sequence[Table]) -> list[int]:
    """Return the rows whose value for the gold role is empty. See `Schema.unscored_rows`."""
    return [row for row, value in enumerate(gold.values.get(role.name, ())) if not value]
