"""The schema for `compare`, and the rules that find the scores and the systems in a table."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from nlpeval.core.notices import InputError, notice_about
from nlpeval.core.options import Slot
from nlpeval.inputs.adapters import pairwise, scored_tables
from nlpeval.inputs.adapters.export import restore_cells
from nlpeval.inputs.adapters.logs import natural_order
from nlpeval.inputs.schema import Schema
from nlpeval.inputs.systems.naming import split_by_columns, without_system
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.inputs.tables.roles import Role, assign_roles, choices, choosing, reading_of, sample_of
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.scored.reading.log_files import LogFile
from nlpeval.tasks.scored.reading.roles import (
    DOCUMENT,
    EXPLANATION,
    HUMAN_SCORE,
    ID,
    INPUT,
    OPPONENT,
    OUTPUT,
    SCORE,
    SUBTASK,
    SYSTEM,
    SYSTEM_SCORE,
    TARGET,
    TRIAL,
)
from nlpeval.tasks.scored.reading.samples import one_row_per_example, one_row_per_sample
from nlpeval.utils.wording import listed, quoted

LOGS = Slot(
    name="logs",
    label="Logs",
    help="Files, folders or zips from lm-evaluation-harness, Inspect or HELM, or score tables.",
    several=True,
    takes_rows=True,
    reads_member=lambda file: bool(LogFile.of(file).kind or LogFile.of(file).origin),
)
# Among one system's columns, these names cannot mean the gold answer.
_OWN_OUTPUT = replace(OUTPUT, usual=f"{OUTPUT.usual} answer solution text")
_VERDICT = Role("verdict", f"{SCORE.usual}|judged?|judge?ment|verdict|rating")
_TURN = "turn"
_NAMES_A_SET = re.compile("task(_name)?|dataset|benchmark|subject|subset|test_?set|split")
_NO_SCORE = re.compile(
    r"(\w+_)?(id|idx|index|n[or]|num|numbers?|line|row|label|answer|len|length|count|tokens|year"
    r"|seed|epoch|trial|fold|level)"
)
_NAME_PARTS = (r"(.+)( \S+)", r"(.+)([-_.]is_\w+)", r"(.+)(\.[^\d.][^.]*)", r"(.+)([-_].+)")


def _with_trials(table: Table) -> Table:
    """Find the column that numbers each example's samples, and the id that those samples share."""

    def repeats(*columns: str) -> bool:
        keys = table.keys([*columns, *table.roles[SYSTEM.name]])
        return len(set(keys)) < len(keys)

    free = list(table.free_columns())
    ids = [name for names in ID.by_pattern(free) for name in names if repeats(name)]
    for name in TRIAL.among(free):
        others = [other for other in ids if other != name]
        is_number = kinds.most(kinds.NUMBER.fits, sample_of(table, name))
        has_example = others or (name not in ids and INPUT.among(free))
        if is_number and has_example and repeats(name) and len(set(table.keys([name]))) > 1:
            table = table.with_role(TRIAL.name, name)
            return table.with_role(ID.name, others[0]) if others else table
    return table.with_role(TRIAL.name)


def _with_keys(table: Table) -> Table:
    """Find the id column, and extend the id with the subtask and conversation turn if needed."""
    if DOCUMENT.name in table.roles:  # A harness's adapter has assigned all roles.
        return table
    table = assign_roles(_with_trials(assign_roles(table, [SYSTEM, SUBTASK])), [ID, TRIAL])
    if not (id_columns := table.roles[ID.name]):
        return table
    if "" in (ids := table.keys(id_columns)):
        raise table.error("this row has no id. Give it one, or drop it.", ids.index(""))

    def are_unique(*columns: str) -> bool:
        keys = table.keys(
            [*id_columns, *table.roles[SYSTEM.name], *table.roles[TRIAL.name], *columns]
        )
        return len(set(keys)) == len(keys)

    if _TURN in table.free_columns() and _TURN not in id_columns and not are_unique():
        # Confidence intervals resample whole conversations, and the turn remains a feature.
        turns = {"conversation": ids, "turn number": table.columns[_TURN]}
        table, id_columns = table.with_columns(turns), (*id_columns, _TURN)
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
            return table.with_role(ID.name, *key)
    # Chosen ids pair the rows even if they only number them.
    return replace(table, chosen={**table.chosen, ID.name: key})


def _with_human(table: Table) -> Table:
    """Mark the column of human scores, so that it is not later mistaken for another column."""
    columns = list(filter(table.column, table.chosen.get(HUMAN_SCORE, ())))
    return table.with_role(HUMAN_SCORE, *columns) if columns else table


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
        if with_texts.roles[OUTPUT.name]:
            problem += " To score its outputs against gold answers, use “nlpeval answers”."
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
    if with_outputs := _scores_beside_outputs(table, scores, usual):
        return table.with_role(SYSTEM_SCORE.name, *with_outputs).with_role(SCORE.name)
    if len(columns) > 1 and not table.roles[SYSTEM.name] and (not usual or _systems_of(columns)[0]):
        names = listed(map(quoted, columns), 4)
        statement = (
            f"{names} were read as one system's metrics. If each column is a different system, "
            "choose them as the systems' score columns."
        )
        remedy = choosing(table, SYSTEM_SCORE)
        table = table.with_notices(
            notice_about(table.name, "columns-of-systems", statement, remedy)
        )
    return table.with_role(SCORE.name, *columns)


def _scores_beside_outputs(table: Table, scores: Sequence[str], usual: Sequence[str]) -> list[str]:
    """Return one score column per system, if each has a matching column of outputs.

    For example, the scores in `judge_big` match the outputs in `answer_big`.
    """
    words = dict.fromkeys(word for name in scores for word in re.findall("(?:is_)?[^-_ .]+", name))
    for stem in _VERDICT.among(list(words)):
        alike = [name for name in scores if without_system(name, stem)]
        metric, systems = _systems_of(alike) if len(alike) > 1 else ("", [])
        rests = ([without_system(name, system) for name in choices(table)] for system in systems)
        is_main_score = not usual or usual[0] in alike
        if metric and is_main_score and all(map(_OWN_OUTPUT.among, rests)):
            return alike
    return []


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


def _systems_of(columns: Sequence[str]) -> tuple[str, list[str]]:
    """Split these columns' names into the metric that they share, if any, and the systems' names.

    >>> _systems_of(["big_acc", "small_acc"]), _systems_of(["judge_big", "judge_t5_small"])
    (('acc', ['big', 'small']), ('judge', ['big', 't5_small']))
    """
    systems, (first, *others) = zip(*map(_split_name, columns), strict=True)
    is_metric = _VERDICT.among([first]) or (others and first.startswith((" ", ".")))
    if is_metric and all(ending[1:] == first[1:] for ending in others):
        return first[1:], list(systems)
    for end in re.finditer("[-_ ]", columns[0]):
        start = columns[0][: end.end()]
        if _VERDICT.among([start]) and all(name.startswith(start) for name in columns):
            return start[:-1], [name.removeprefix(start) for name in columns]
    return "", list(columns)


def _systems_in_columns(table: Table) -> dict[str, Table]:
    """Split a table that has a score column for each system into one table per system.

    Other columns that are named after a system go into that system's table.
    """
    if not (columns := table.roles[SYSTEM_SCORE.name]):
        return {}
    metric, names = _systems_of(columns)
    scores = dict(zip(names, map(table.column, columns), strict=True))
    records = [name for name in names if name in table.columns]  # As in `big.is_correct`.
    nested = {path: table.column(path) for name in records for path in table.paths([name])}
    others = {n: cells for n, cells in {**table.columns, **nested}.items() if n not in columns}
    own_roles = [SCORE.name, OUTPUT.name, EXPLANATION.name]
    roles = {role: names for role, names in table.roles.items() if role not in own_roles}
    whole = replace(table, columns=others | scores, roles=roles)
    parts = split_by_columns(whole.with_role(SYSTEM_SCORE.name, *scores), SYSTEM_SCORE.name)
    systems = {}
    for name, part in parts.items():
        own = [n for n, cells in part.free_columns().items() if cells is not others.get(n)]
        if outputs := _OWN_OUTPUT.among(own):
            part = part.with_role(OUTPUT.name, outputs[0])
        part = assign_roles(part, [OUTPUT, EXPLANATION])
        first, more = (
            metric or SCORE.name,
            numeric_columns(part, [n for n in own if n not in outputs]),
        )
        systems[name] = part.with_columns({first: scores[name]}).with_role(SCORE.name, first, *more)
    return systems


SCHEMA = Schema(
    unit="example",
    gold_slot=None,
    output_slot=LOGS,
    id=ID,
    gold=TARGET,
    output=OUTPUT,
    inputs=[INPUT, DOCUMENT, OPPONENT],
    details=[SCORE, SYSTEM_SCORE, SUBTASK, TRIAL, EXPLANATION],
    adapters=[
        scored_tables.from_mt_bench,
        scored_tables.from_tau_bench,
        pairwise.from_alpaca_eval,
        pairwise.from_battles,
        one_row_per_sample,
        _with_keys,
        _with_human,
        _with_scores,
    ],
    merge_repeats=one_row_per_example,
    split_columns=_systems_in_columns,
    has_system_column=True,
    first_row_number=1,
    trusts_ids=True,
    missing="unscored",
    tests_pairing=False,
)
