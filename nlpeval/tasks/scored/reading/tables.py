"""The schema for `compare`, and the rules that find the scores and the systems in a table."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from nlpeval.core.notices import InputError, notice_about
from nlpeval.core.options import Slot
from nlpeval.inputs.adapters.export import restore_cells
from nlpeval.inputs.adapters.logs import natural_order
from nlpeval.inputs.schema import Schema
from nlpeval.inputs.systems.naming import split_by_columns
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.inputs.tables.roles import (
    CANDIDATE,
    ID,
    REFERENCE,
    SYSTEM,
    Role,
    assign_roles,
    choices,
    choosing,
    reading_of,
    sample_of,
)
from nlpeval.inputs.tables.table import VALUE, Table
from nlpeval.tasks.scored.reading.log_files import LogFile
from nlpeval.utils.wording import listed, quoted

LOGS = Slot(
    name="logs",
    label="Logs",
    help="Logs of lm-evaluation-harness or Inspect (files, folders or zips), or score tables.",
    several=True,
    takes_rows=True,
    reads_member=lambda file: bool(LogFile.of(file).kind),
)


def _as_texts(table: Table, column: str) -> list[str | None]:
    """Convert any cells to text. They are only displayed, so no length or shape is refused."""
    cells = ("; ".join(map(str, c)) if isinstance(c, list) else c for c in table.column(column))
    return [None if cell is None else str(cell) for cell in cells]


_SHOWN = replace(kinds.ANY, convert=_as_texts)
_ID = replace(ID, usual=f"{ID.usual} doc_id task_id")
SCORE = Role(
    "score",
    r"(\w+_)?(score|correct|acc|accuracy|em|exact_match|f1|reward)|acc_norm|exact_match_\w+"
    r"|(is_)?right|pass(ed)?|success|solved|resolved|grade|bleu|chrf|ter|comet|loss|perplexity"
    rf"|metricx\w*|mqm|[wc]er|{VALUE}",
    kinds.SCORE,
    several=True,
)
SYSTEM_SCORE = Role("system_score", "", several=True)  # A column for each system.
SUBTASK = Role("subtask", "sub_?task", _SHOWN)
_INPUT_NAMES = "question input source(_text)? src(_sent|_text)? prompt text sentence user_input"
INPUT = Role("input", _INPUT_NAMES, _SHOWN)
TARGET = Role("target", f"{REFERENCE.usual} (gold|correct)_answer", _SHOWN)
OUTPUT = Role("output", CANDIDATE.usual, replace(_SHOWN, is_text=True, text_use="shown"))
EXPLANATION = Role("explanation", r"(judge_)?(explanation|rationale|reason(ing)?)", _SHOWN)
DOCUMENT = Role("document", "")  # The example without its prompt. Only a harness's adapter sets it.
_NAMES_A_SET = re.compile("task(_name)?|dataset|benchmark|subject|subset|test_?set|split")
_NO_SCORE = re.compile(
    r"(\w+_)?(id|idx|index|n[or]|num|numbers?|line|row|label|answer|len|length|count|tokens|year"
    r"|seed|epoch|trial|fold|level)"
)
_NAME_PARTS = (r"(.+)( \S+)", r"(.+)([-_.]is_\w+)", r"(.+)(\.[^\d.][^.]*)", r"(.+)([-_].+)")


def _with_keys(table: Table) -> Table:
    """Find the id and the subtask, and make the subtask a part of the id."""
    if table.roles:  # A harness's adapter has assigned them.
        return table
    table = assign_roles(table, [_ID, SYSTEM, SUBTASK])
    if not (id_columns := table.roles[_ID.name]):
        return table
    if "" in (ids := table.keys(id_columns)):
        raise table.error("this row has no id. Give it one, or drop it.", ids.index(""))

    def are_unique(*columns: str) -> bool:
        keys = table.keys([*id_columns, *table.roles[SYSTEM.name], *columns])
        return len(set(keys)) == len(keys)

    if not table.roles[SUBTASK.name] and SUBTASK.name not in table.chosen and not are_unique():
        names = (name for name in table.free_columns() if _NAMES_A_SET.fullmatch(plain_name(name)))
        table = table.with_role(SUBTASK.name, *list(filter(are_unique, names))[:1])
    key = id_columns
    if subtask := table.roles[SUBTASK.name]:
        subtasks = table.keys(subtask)
        # In our own export, each id starts with its subtask already.
        if not all(map(str.startswith, ids, (f"{name}/" for name in subtasks))):
            key = tuple(dict.fromkeys([*subtask, *id_columns]))
        table = table.take(sorted(range(len(table)), key=lambda row: natural_order(subtasks[row])))
        if len(set(subtasks)) == 1:  # Other files may have no subtask, and pair by the id alone.
            return table.with_role(_ID.name, *key)
    # Chosen ids pair the rows even if they only number them.
    return replace(table, chosen={**table.chosen, _ID.name: key})


def _with_scores(table: Table) -> Table:
    """Find the scores: the columns or fields with a usual name, or else all that hold numbers."""
    if {SCORE.name, SYSTEM_SCORE.name} & {*table.chosen, *table.roles}:
        return table
    free = list(table.free_columns())
    usual = _named_scores(table, free) or _named_scores(table, table.paths(free))
    with_texts = assign_roles(table.with_role(SCORE.name, *usual), [INPUT, TARGET, OUTPUT])
    numeric = numeric_columns(table, with_texts.free_columns())
    if not (columns := usual or numeric):
        problem = "no column holds scores, such as 0.8, 8 or true."
        message = f"{table.name}: {problem} Its columns are {listed(choices(table), 12)}."
        reading = reading_of(with_texts, [SCORE, INPUT, TARGET, OUTPUT])
        raise InputError(message, choosing(table, SCORE), reading=reading)
    # Our export has "big acc" and "small acc", and nested records have "big.acc" and "small.acc".
    scores = [name for name in dict.fromkeys([*free, *usual]) if name in (*usual, *numeric)]
    ending = _split_name(scores[0])[1]
    alike = [name for name in scores if _split_name(name)[1] == ending]
    is_export = ending.startswith(" ") and next(iter(table.columns)) == "id"
    if len(alike) > 1 and (is_export or ending.startswith(".")):
        table = restore_cells(table) if is_export else table
        return table.with_role(SYSTEM_SCORE.name, *alike).with_role(SCORE.name)
    if len(columns) > 1 and not table.roles[SYSTEM.name] and (not usual or _metric_of(columns)):
        names = listed(map(quoted, columns), 4)
        statement = f"{names} were read as one system's metrics. If they are systems, choose them."
        remedy = choosing(table, SYSTEM_SCORE)
        table = table.with_notices(
            notice_about(table.name, "columns-of-systems", statement, remedy)
        )
    return table.with_role(SCORE.name, *columns)


def _named_scores(table: Table, columns: Sequence[str]) -> list[str]:
    """Return the columns that are named like a score and hold at least one."""
    return [n for n in SCORE.among(columns) if any(map(SCORE.kind.fits, sample_of(table, n)))]


def numeric_columns(table: Table, columns: Collection[str]) -> list[str]:
    """Return the columns of numbers or verdicts, except those named like an id or a count."""
    possible = (name for name in columns if not _NO_SCORE.fullmatch(plain_name(name)))
    return [name for name in possible if kinds.most(SCORE.kind.fits, sample_of(table, name))]


def _split_name(column: str) -> tuple[str, str]:
    """Split a column's name into a possible system, and a metric with the separator before it.

    >>> [_split_name(name) for name in ("t5-big acc_norm", "6b_tuned.is_correct", "a_b_f1", "big")]
    [('t5-big', ' acc_norm'), ('6b_tuned', '.is_correct'), ('a_b', '_f1'), ('big', '')]
    """
    found = next(filter(None, (re.fullmatch(each, column) for each in _NAME_PARTS)), None)
    return (found[1], found[2]) if found else (column, "")


def _metric_of(columns: Sequence[str]) -> str:
    """Return the metric that all these columns' names end in, if there is one."""
    first, *others = (_split_name(name)[1] for name in columns)
    is_shared = all(ending[1:] == first[1:] for ending in others)
    is_metric = SCORE.among([first]) or (others and first.startswith((" ", ".")))
    return first[1:] if is_shared and is_metric else ""


def _systems_in_columns(table: Table) -> dict[str, Table]:
    """Split a table with a score column for each system. Columns named after one go with it."""
    if not (columns := table.roles[SYSTEM_SCORE.name]):
        return {}
    metric = _metric_of(columns)
    scores = {_split_name(name)[0] if metric else name: table.column(name) for name in columns}
    others = {name: cells for name, cells in table.columns.items() if name not in columns}
    own_roles = [SCORE.name, OUTPUT.name, EXPLANATION.name]
    roles = {role: names for role, names in table.roles.items() if role not in own_roles}
    whole = replace(table, columns=others | scores, roles=roles)
    parts = split_by_columns(whole.with_role(SYSTEM_SCORE.name, *scores), SYSTEM_SCORE.name)
    systems = {}
    for name, part in parts.items():
        part = assign_roles(part, [OUTPUT, EXPLANATION])
        own = [n for n, cells in part.free_columns().items() if cells is not others.get(n)]
        first, more = metric or SCORE.name, numeric_columns(part, own)
        systems[name] = part.with_columns({first: scores[name]}).with_role(SCORE.name, first, *more)
    return systems


SCHEMA = Schema(
    unit="example",
    gold_slot=None,
    output_slot=LOGS,
    id=_ID,
    gold=TARGET,
    output=OUTPUT,
    inputs=[INPUT, DOCUMENT],
    details=[SCORE, SYSTEM_SCORE, SUBTASK, EXPLANATION],
    adapters=[_with_keys, _with_scores],
    split_columns=_systems_in_columns,
    has_system_column=True,
    first_row_number=1,
    trusts_ids=True,
    missing="unscored",
    tests_pairing=False,
)
