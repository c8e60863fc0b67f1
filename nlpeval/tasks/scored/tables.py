"""Any table with an id and a number or a right-or-wrong flag for each row."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, islice

from nlpeval.core.files import Data
from nlpeval.core.notices import Notice
from nlpeval.core.options import ColumnChoices
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE, SOURCE, SYSTEM, Role, plain_name
from nlpeval.formats.load import VALUE, read_table
from nlpeval.formats.pairing import BY_POSITION
from nlpeval.formats.score_sets import holds_scores
from nlpeval.formats.table import Table, as_number
from nlpeval.tasks.scored.log import Identity, Log, Row, flattened

_ID = Role("id", f"{ID.usual} (sample|question|item|instance|row|query|q)_?id doc_id task_id")
_SCORE = Role(
    "score",
    r"(\w+_)?(score|correct|acc|accuracy|em|exact_match|f1|reward)|acc_norm|(is_)?right"
    rf"|pass(ed)?|success|solved|resolved|grade|bleu|chrf|ter|comet|loss|perplexity|metricx\w*|mqm|[wc]er"
    f" {VALUE}",
    several=True,
)
_SYSTEM_SCORE = Role("system_score", "", several=True)  # A column for each system, if chosen.
_SUBTASK = Role("subtask", "sub_?task")
_NAMES_A_SET = Role("subtask", "task(_name)? dataset benchmark subject subset test_?set split")
_INPUT = Role("input", f"question {SOURCE.usual} text sentence")
_TARGET = Role("target", f"{REFERENCE.usual} (gold|correct)_answer")
_OUTPUT = Role("output", CANDIDATE.usual)
_EXPLANATION = Role("explanation", r"(judge_)?(explanation|rationale|reason(ing)?)")
_TEXT_ROLES = (_INPUT, _TARGET, _OUTPUT, _EXPLANATION)
ROLES = (_ID, _SCORE, SYSTEM, _SYSTEM_SCORE, _SUBTASK, *_TEXT_ROLES)
_POSITION = "row number"
_ON_REPEATS = (
    "If the rows are of several systems, choose the column that names them. Give each training "
    "run a file of its own, and the samples of one run as their mean."
)
_FLAGS = {
    **dict.fromkeys(("true", "yes", "correct", "right", "pass", "passed"), 1.0),
    **dict.fromkeys(("false", "no", "incorrect", "wrong", "fail", "failed"), 0.0),
}
_TOTAL = re.compile(r"\s*((grand )?total|sum|mean|average|avg|overall):?\s*", re.IGNORECASE)
_ENDING = re.compile(r"(?<=.)[-_ .]([^-_ .]+)$")
_MISSING = re.compile(r"\s*(n/?a|nan|null|none)?\s*", re.IGNORECASE)


def read_scores(data: Data, chosen: ColumnChoices, system: str) -> dict[str, Log]:
    """The rows of each system that a column names; without such a column, under a blank name."""
    table = read_table(data, ROLES, chosen, system, system=system)
    table = _with_ids(table)
    of_systems = table.find_all(_SYSTEM_SCORE)
    table = table.using(_SCORE, *(of_systems or _score_columns(table)))
    for role in _TEXT_ROLES:  # A column has one role, and `prediction_score` is no output.
        free = [name for name in table.find_all(role) if name not in table.find_all(_SCORE)]
        table = table.using(role, *free[:1])
    table = _with_subtasks(_without_total(table))
    if of_systems:
        return _by_column(table, of_systems)
    rows_of: dict[str, list[int]] = {}
    for row, name in enumerate(table.optional_texts(SYSTEM) or [""] * len(table)):
        rows_of.setdefault(name, []).append(row)
    table = _noting_columns_of_systems(table)
    return {name: _log(table.take(rows)) for name, rows in rows_of.items()}


def _with_ids(table: Table) -> Table:
    """Bare scores can only go by their order, in which each system's rows count from 1."""
    if table.declines(_ID) or (not table.has_header and len(table.columns) == 1):
        counters: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        systems = table.optional_texts(SYSTEM) or [""] * len(table)
        numbers = [str(next(counters[system])) for system in systems]
        table = replace(table, columns={**table.columns, _POSITION: numbers}, paired=BY_POSITION)
        return table.using(_ID, _POSITION)
    return table.using(_ID, *(table.id_columns(_ID) or [table.require(_ID)]))


def _score_columns(table: Table) -> list[str]:
    others = table.others(table.find_all(_ID))
    numeric = [name for name, cells in others.items() if holds_scores(cells)]
    if not table.find_all(_SCORE) and not table.find(SYSTEM) and len(numeric) > 1:
        raise table.error(
            f"no column is named like a score. If {listed(map(quoted, numeric), 4)} are systems, "
            "choose each as a system's score; else name one “score”, or choose it as that.",
            remedy=table.choosing(_SYSTEM_SCORE),
        )
    return table.require_all(_SCORE)


def _with_subtasks(table: Table) -> Table:
    """Where ids repeat, a column such as `task` may say of which set each is."""

    def are_unique(columns: Sequence[str]) -> bool:
        return len(set(zip(*map(table.texts, columns), strict=True))) == len(table)

    keys = [*table.find_all(_ID), *table.find_all(SYSTEM)]
    if table.find(_SUBTASK) or table.declines(_SUBTASK) or are_unique(keys):
        return table
    telling = (c for c in _NAMES_A_SET.among(list(table.columns)) if are_unique([*keys, c]))
    return table.using(_SUBTASK, *islice(telling, 1))


def _common_ending(columns: Sequence[str]) -> str:
    """
    >>> _common_ending(["big_correct", "small-correct"]), _common_ending(["big", "acc_norm"])
    ('correct', '')
    """
    endings = {match[1] if (match := _ENDING.search(name)) else "" for name in columns}
    return endings.pop() if len(endings) == 1 and _SCORE.among(list(endings)) else ""


def _noting_columns_of_systems(table: Table) -> Table:
    columns = table.find_all(_SCORE)
    if table.find(SYSTEM) or len(columns) < 2 or not _common_ending(columns):
        return table
    message = (
        f"{table.name}: {listed(map(quoted, columns), 4)} are read as one system's metrics. If "
        "they are systems, choose each as a system's score."
    )
    notice = Notice("columns-of-systems", message, remedy=table.choosing(_SYSTEM_SCORE))
    return replace(table, notices=(*table.notices, notice))


def _by_column(table: Table, columns: Sequence[str]) -> dict[str, Log]:
    ending, logs = _common_ending(columns), {}
    for column in columns:
        log = _log(table.using(_SCORE, column))
        for row in log.rows.values():
            row.scores = {ending.lower() or _SCORE.name: score for score in row.scores.values()}
        logs[_ENDING.sub("", column) if ending else column] = log
    return logs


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
    table.index(["/".join(filter(None, place)) for place in places], _ON_REPEATS)
    scores = {name.lower(): _numbers(table, name) for name in table.find_all(_SCORE)}
    inputs, targets, outputs, explanations = (_texts(table, role) for role in _TEXT_ROLES)
    others = table.others(name for role in ROLES for name in table.find_all(role))
    rows = {
        place: Row(
            scores={name: by_row[row] for name, by_row in scores.items() if row in by_row},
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
