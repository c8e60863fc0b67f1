"""Reading the stress test's files: challenge sets, and texts to perturb."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from nlpeval.core.files import Data
from nlpeval.core.options import COLUMNS
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request
from nlpeval.inputs.adapters.export import restore_cells
from nlpeval.inputs.load import load_table
from nlpeval.inputs.prepare import cleaned
from nlpeval.inputs.systems.naming import ONLY_SYSTEM, by_system
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.roles import (
    CANDIDATE,
    REFERENCE,
    SOURCE,
    Role,
    assign_roles,
    convert_cells,
    reading_of,
)
from nlpeval.inputs.tables.table import Table
from nlpeval.studies.reading import clean_outputs, without_blank_rows
from nlpeval.studies.stress.perturbations import PERTURBATIONS
from nlpeval.studies.study import StudyInput

GOOD = Role("good", "good(_translation)? acceptable correct mt_sent", kinds.TEXT, required=True)
_BAD_NAMES = "bad(_translation)? wrong incorrect(_translation)? pert_sent"
BAD = Role("bad", _BAD_NAMES, kinds.TEXT, required=True)
PHENOMENON = Role("phenomenon", "phenomen(on|a) pert_name perturbation category", kinds.TEXT)
SEVERITY = Role("severity", "severity", kinds.TEXT)
_TEXT_NAMES = f"{CANDIDATE.usual} text sentence"
TEXT = Role("text", _TEXT_NAMES, kinds.TEXT, required=True, unless=REFERENCE.name)
CHALLENGE_ROLES = (REFERENCE, GOOD, BAD, PHENOMENON, SEVERITY, SOURCE)
TEXT_ROLES = (replace(REFERENCE, required=False), TEXT, SOURCE)
ROLES = (*CHALLENGE_ROLES, CANDIDATE, TEXT)


@dataclass(frozen=True, eq=False, kw_only=True)
class StressFiles(StudyInput):
    """The stress test's files as tables. A table with a column of bad texts is a challenge set."""

    tables: Sequence[Table]


def file_reading(table: Table) -> FileReading:
    """Return the record of how a challenge set or a file of texts was read."""
    return reading_of(table, CHALLENGE_ROLES if BAD.name in table.values else TEXT_ROLES)


def named_sets(data: Data) -> dict[str, Data]:
    """Split a dict into named sets of texts, unless its keys are a challenge set's columns."""
    keys = list(map(str, data)) if isinstance(data, Mapping) else []
    return {ONLY_SYSTEM: data} if REFERENCE.among(keys) and BAD.among(keys) else by_system(data)


def read_files(files: Sequence[Data], request: Request) -> StressFiles:
    """Read each file as a challenge set if it has a column of bad texts, or else as texts."""
    named = (each for data in files for each in named_sets(data).items())
    chosen = request.get(COLUMNS)
    loaded = (load_table(data, ROLES, chosen, name=name, may_be_lines=True) for name, data in named)
    tables = [_prepare(table, request) for table in map(_from_demetr, loaded) if len(table)]
    notices = [notice for table in tables for notice in table.notices]
    return StressFiles(tables=tables, notices=notices, readings=list(map(file_reading, tables)))


def _prepare(table: Table, request: Request) -> Table:
    table = _with_roles(_from_export(table))
    outputs = [role for role in (GOOD, BAD, TEXT) if table.roles.get(role.name)]
    if BAD in outputs:
        table = without_blank_rows(table, [*table.roles[GOOD.name], *table.roles[BAD.name]])
    table = convert_cells(table, [REFERENCE, *outputs, PHENOMENON, SEVERITY])
    table = cleaned(table, REFERENCE, request)
    references = table.values.get(REFERENCE.name, ())
    for role in outputs:
        table = clean_outputs(table, role, request, references)
    lacking = [row for row, texts in enumerate(references) if not texts]
    if len(lacking) == len(table):
        raise table.error("its references are all blank. Fill them, or choose another column.")
    return table.without(lacking, "no reference", warning="missing-references")


def _with_roles(table: Table) -> Table:
    """Assign the roles. The column to test can be chosen as `good`, `text` or `candidate`."""
    table = assign_roles(table, [TEXT_ROLES[0], replace(BAD, required=False)])
    chosen = {role: columns for role, columns in table.chosen.items() if any(columns)}
    is_challenge_set = table.roles[BAD.name] or {GOOD.name, PHENOMENON.name} & chosen.keys()
    tested, roles = (GOOD, CHALLENGE_ROLES) if is_challenge_set else (TEXT, TEXT_ROLES)
    given = [role.name for role in (GOOD, TEXT, CANDIDATE) if role.name in chosen]
    if len(given) > 1:
        raise table.error(
            f"columns were chosen for both “{given[0]}” and “{given[1]}”, which both mean the "
            "text to test. Choose a column for only one of them."
        )
    if given:
        table = replace(table, chosen={**table.chosen, tested.name: chosen[given[0]]})
    if not is_challenge_set:  # The only column of sentences is the text, even if named `prompt`.
        table = assign_roles(table, [TEXT], other_roles=[SOURCE])
    return assign_roles(table, roles)


def _from_export(table: Table) -> Table:
    """Read an `--examples` file as a challenge set. Earlier releases wrote no severity column."""
    if not table.columns.keys() > {"perturbation", "reference", "good", "changed"}:
        return table
    groups = {each.name: each.group for each in PERTURBATIONS}
    severities = [groups.get(name, "") for name in table.keys(["perturbation"])]
    table = table.with_columns({SEVERITY.name: table.column(SEVERITY.name) or severities})
    return restore_cells(table, ["reference"]).with_role(BAD.name, "changed")


def _from_demetr(table: Table) -> Table:
    """Leave out the items where DEMETR says that its perturbation could not be applied."""
    if "pert_check" not in table.columns:
        return table
    checks = enumerate(table.keys(["pert_check"]))
    rows = [row for row, fits in checks if fits.lower() in ("true", "1")]
    return table.take(rows).counting_left_out(len(table) - len(rows), "a failed perturbation")
