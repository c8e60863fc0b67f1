"""Outputs that are no system's work: a copy of the gold data, of the input, or of the prompt."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from nlpeval.core.evaluation import Cell, Evaluation
from nlpeval.core.notices import ChooseColumn, Notice, warning_about
from nlpeval.core.options import COLUMNS
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.columns import ID, REFERENCE, SOURCE, chosen_names, plain_name

_OUTPUT_ROLES = ("candidate", "prediction")
_GOLD_ROLES = (REFERENCE.name, "label")
_ONLY_AN_OUTPUT = re.compile(r"pred|hyp|cand")  # Such a name is as good as a choice.
_ENOUGH, _SAMPLE = 20, 500  # Rows with an output.
_ALL_BUT_SLIPS, _NEARLY_ALL, _FEW = 0.995, 0.95, 0.5


def copy_warnings(evaluation: Evaluation, request: Request) -> Iterator[Notice]:
    """The last of an evaluation's texts is its gold data, and a system's first output is scored."""
    for reading in evaluation.readings:
        yield from _own_gold(reading)
    if not evaluation.texts:
        return
    *inputs, (_, gold) = evaluation.texts.items()
    for system in evaluation.systems:
        outputs = next(iter(system.outputs.values()), ())
        filled: Sequence[int] = range(len(outputs))
        if not all(outputs):
            filled = [row for row in filled if outputs[row]]
        if len(filled) < _ENOUGH:
            continue
        rows = filled[:: 1 + len(filled) // _SAMPLE]
        if _share(_is_among, outputs, gold, rows) >= _ALL_BUT_SLIPS:
            yield from _gold_column(system.name, evaluation.readings, request)
        for name, texts in inputs:
            if (share := _share(_holds, outputs, texts, rows)) < _NEARLY_ALL:
                continue
            if _share(_is_among, outputs, texts, rows) >= _NEARLY_ALL:
                test, advice = _is_among, "Check that the right file and column were given."
                problem = "are a copy of"
            else:
                test, advice = _holds, "If they start with the prompt, keep only what follows it."
                problem = "repeat"
            if _share(test, gold, texts, rows) < _FEW:  # Else that is what the task asks for.
                message = f"the outputs {problem} the {name}. {advice}"
                evidence = f"{share:.0%} of them"
                yield warning_about(system.name, "copies-input", message, evidence=evidence)


def _own_gold(reading: FileReading) -> Iterator[Notice]:
    for role, gold_role in product(_OUTPUT_ROLES, _GOLD_ROLES):
        gold = reading.roles.get(gold_role, ())
        if both := [column for column in reading.roles.get(role, ()) if column in gold]:
            yield warning_about(
                reading.name,
                "copies-gold",
                f"a column is both a {role} and a {gold_role}, so it is scored against itself. "
                "Choose another for one of the two.",
                ChooseColumn(
                    role, reading.columns, reading.system, role in reading.roles_for_several
                ),
                evidence=listed(map(quoted, both)),
            )


def _share(
    test: Callable[[Cell, Cell], bool],
    cells: Sequence[Cell],
    others: Sequence[Cell],
    rows: Sequence[int],
) -> float:
    return sum(test(cells[row], others[row]) for row in rows) / len(rows)


def _items(cell: Cell) -> set[str]:
    items = cell if isinstance(cell, list | tuple) else [cell]
    return {str(item).strip() for item in items}


def _is_among(cell: Cell, other: Cell) -> bool:
    return _items(cell) <= _items(other)


def _holds(cell: Cell, other: Cell) -> bool:
    text = other.strip() if isinstance(other, str) else ""
    return bool(text) and any(text in item for item in _items(cell))


def _gold_column(name: str, readings: Sequence[FileReading], request: Request) -> Iterator[Notice]:
    """A perfect system is believed, unless we picked its column and the file has another."""
    gold = [reading for reading in readings if reading.system is None]
    of_gold = {column for each in gold for columns in each.roles.values() for column in columns}
    for reading in readings:
        role = next((role for role in _OUTPUT_ROLES if role in reading.filled_roles), None)
        if role is None or reading.system != name:
            continue
        column, chosen = reading.roles[role][0], request.get(COLUMNS, request.system(name))
        # A name that was chosen for a role of the gold data may be meant for the gold's file.
        choices = {role: chosen.get(role, ())} if column in of_gold else chosen
        is_chosen = plain_name(column) in chosen_names(choices)
        in_gold_roles = (
            each for other in (ID, REFERENCE) for each in reading.roles.get(other.name, ())
        )
        used = {
            column,
            *of_gold,
            *in_gold_roles,
            *ID.among(reading.columns),
            *SOURCE.among(reading.columns),
        }
        others = [each for each in reading.columns if used.isdisjoint({each, each.split(".")[0]})]
        if others and not is_chosen and not _ONLY_AN_OUTPUT.search(plain_name(column)):
            or_else = ", or those of its probabilities" if "probabilities" in reading.roles else ""
            yield warning_about(
                reading.name,
                "copies-gold",
                "the column that was scored is the same as the gold data. Choose the column of "
                f"the system's outputs{or_else}.",
                ChooseColumn(role, reading.columns, name),
                evidence=f"{quoted(column)}; there is also {listed(map(quoted, others), 3)}",
            )
