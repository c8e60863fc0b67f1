"""Any table with an id and a number or a right-or-wrong flag for each row."""

import re
from collections.abc import Mapping, Sequence

from nlpeval.core.files import Data
from nlpeval.core.options import ColumnChoices
from nlpeval.core.wording import quoted
from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE, SOURCE, SYSTEM, Role, plain_name
from nlpeval.formats.load import VALUE, read_table
from nlpeval.formats.table import Table, as_number
from nlpeval.tasks.scored.log import Identity, Log, Row, flattened

_ID = Role("id", f"{ID.usual} (sample|question|item|instance|row|query|q)_?id doc_id task_id")
_SCORE = Role(
    "score",
    r"(\w+_)?(score|correct|acc|accuracy|em|exact_match|f1|reward)|acc_norm|(is_)?right"
    rf"|pass(ed)?|success|solved|resolved|grade|bleu|chrf|ter|comet|loss {VALUE}",
    several=True,
)
_SUBTASK = Role("subtask", "sub_?task")
_INPUT = Role("input", f"question {SOURCE.usual} text sentence")
_TARGET = Role("target", f"{REFERENCE.usual} (gold|correct)_answer")
_OUTPUT = Role("output", CANDIDATE.usual)
_EXPLANATION = Role("explanation", r"(judge_)?(explanation|rationale|reason(ing)?)")
_TEXT_ROLES = (_INPUT, _TARGET, _OUTPUT, _EXPLANATION)
ROLES = (_ID, _SCORE, SYSTEM, _SUBTASK, *_TEXT_ROLES)
_FLAGS = {
    **dict.fromkeys(("true", "yes", "correct", "right", "pass", "passed"), 1.0),
    **dict.fromkeys(("false", "no", "incorrect", "wrong", "fail", "failed"), 0.0),
}
_TOTAL = re.compile(r"\s*((grand )?total|sum|mean|average|avg|overall):?\s*", re.IGNORECASE)
_MISSING = re.compile(r"\s*(n/?a|nan|null|none)?\s*", re.IGNORECASE)


def read_scores(data: Data, chosen: ColumnChoices, system: str) -> dict[str, Log]:
    """The rows of each system that a column names; without such a column, under a blank name."""
    table = read_table(data, ROLES, chosen, system, system=system)
    table = table.using(_ID, *(table.id_columns(_ID) or [table.require(_ID)]))
    table = table.using(_SCORE, *table.require_all(_SCORE))
    for role in _TEXT_ROLES:  # A column has one role, and `prediction_score` is no output.
        free = [name for name in table.find_all(role) if name not in table.find_all(_SCORE)]
        table = table.using(role, *free[:1])
    table = _without_total(table)
    rows_of: dict[str, list[int]] = {}
    for row, name in enumerate(table.optional_texts(SYSTEM) or [""] * len(table)):
        rows_of.setdefault(name, []).append(row)
    return {name: _log(table.take(rows)) for name, rows in rows_of.items()}


def _without_total(table: Table) -> Table:
    """Spreadsheets keep one below the data."""
    last = len(table) - 1
    if not last or not _TOTAL.fullmatch(name := table.texts(table.require(_ID))[last]):
        return table
    kept = table.take(range(last)).leaving_out(1, "a total")
    return kept.noting("skipped-rows", f"the last row, {quoted(name)}, is left out as a total.")


def _log(table: Table) -> Log:
    ids = list(map("/".join, zip(*map(table.keys, table.find_all(_ID)), strict=True)))
    if "" in ids:
        raise table.error("this row has no id. Give it one, or drop it.", ids.index(""))
    places = list(zip(table.optional_texts(_SUBTASK) or [""] * len(table), ids, strict=True))
    table.index(["/".join(filter(None, place)) for place in places])
    scores = {name.lower(): _numbers(table, name) for name in table.find_all(_SCORE)}
    inputs, targets, outputs, explanations = (_texts(table, role) for role in _TEXT_ROLES)
    others = table.others(name for role in ROLES for name in table.find_all(role))
    rows = {
        place: Row(
            scores={name: own[row] for name, own in scores.items() if row in own},
            input=inputs[row],
            target=targets[row],
            identity=Identity("table", inputs[row]),
            output=outputs[row] if table.find(_OUTPUT) else None,
            explanations={"judge": explanations[row]} if explanations[row] else {},
            fields=_without(flattened({name: cells[row] for name, cells in others.items()}), table),
        )
        for row, place in enumerate(places)
    }
    return Log(rows=rows, notices=list(table.notices), readings=[table.reading(ROLES)])


def _without(fields: Mapping[str, object], table: Table) -> Mapping[str, object]:
    """Less the nested fields that were chosen for a role, which the table has as columns."""
    if not table.chosen:
        return fields
    chosen = {plain_name(name) for names in table.chosen.values() for name in names}
    return {path: cell for path, cell in fields.items() if plain_name(path) not in chosen}


def _texts(table: Table, role: Role) -> Sequence[str]:
    if (column := table.find(role)) is None:
        return [""] * len(table)
    cells = table.columns[column]
    return ["; ".join(map(str, cell)) if isinstance(cell, list) else str(cell) for cell in cells]


def _numbers(table: Table, column: str) -> dict[int, float]:
    """By row, where the cell is filled."""
    cells, numbers = table.texts(column, _SCORE), {}
    for row, cell in enumerate(cells):
        if (number := _FLAGS.get(cell.strip().lower(), as_number(cell))) is not None:
            numbers[row] = number
        elif not _MISSING.fullmatch(cell):
            problem = (
                f"{quoted(cell)} in {quoted(column)} is neither a number nor true or false. Mend "
                "it, or choose the column of scores."
            )
            raise table.error(problem, row, table.choosing(_SCORE))
    return numbers
