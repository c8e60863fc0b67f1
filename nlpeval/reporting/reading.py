"""Describe how a result's files were read, and show the first examples as they were scored."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from nlpeval.core.evaluation import Cell, Evaluation, Examples
from nlpeval.core.reading import FileReading
from nlpeval.core.score import Record
from nlpeval.core.view import View
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.result_table import cell_text
from nlpeval.reporting.sections import Section
from nlpeval.utils.arrays import none_if_nan
from nlpeval.utils.wording import counted, figure, joined, listed, quoted

_FIRST_ROWS = 2
_NAMED_FILES = 3


def reading_record(examples: Examples) -> Record:
    """Return the value of `reading` in the JSON: how each file was read, and the first examples."""
    pairs = [
        {"id": examples.ids[row], "gold": _gold(examples, row), "outputs": _outputs(examples, row)}
        for row in _first_rows(examples)
    ]
    return {"files": [reading.to_dict() for reading in examples.readings], "first_pairs": pairs}


def _first_rows(examples: Examples) -> range:
    return range(min(_FIRST_ROWS, len(examples)))


def _gold(examples: Examples, row: int) -> dict[str, Cell]:
    return {name: cells[row] for name, cells in examples.texts.items()}


def _outputs(examples: Examples, row: int) -> dict[str, Cell]:
    """Return each system's output for one example, taken from its first output column."""
    systems = examples.systems if isinstance(examples, Evaluation) else ()
    return {
        system.name: next(iter(system.outputs.values()))[row]
        for system in systems
        if system.outputs
    }


def _scores(examples: Examples, row: int) -> dict[str, Cell]:
    """Return each system's score on the first metric, as text."""
    if not isinstance(examples, Evaluation):
        return {}
    measures = {system.name: system.measures[examples.metric()] for system in examples.systems}
    return {
        name: f"{measure.title} {figure(none_if_nan(measure.each()[row]), measure.digits)}"
        for name, measure in measures.items()
    }


def description(reading: FileReading, *, with_roles: bool = True) -> str:
    """Say in one line how a file was read.

    >>> description(FileReading(name="a.csv", format="CSV", rows=4, roles={"candidate": ("mt",)}))
    'CSV, 4 rows, “mt” as candidate'
    """
    parts = [reading.format, counted(reading.rows, "row")]
    if with_roles:
        parts += _roles(reading)
    if reading.paired:
        parts.append(f"paired {reading.paired}")
    if reading.left_out:
        parts.append(f"left out {_left_out(reading)}")
    if reading.removed:
        parts.append(f"removed {joined(reading.removed)}")
    return ", ".join(parts)


def _roles(reading: FileReading) -> list[str]:
    roles = reading.filled_roles.items()
    return [f"{listed(map(quoted, columns), 3)} as {role}" for role, columns in roles]


def _left_out(reading: FileReading) -> str:
    return joined([f"{rows:,} with {reason}" for reason, rows in reading.left_out.items()])


def in_brief(examples: Examples) -> str:
    """Say in one line how many examples there are, how they were paired and what was removed."""
    readings = examples.readings
    parts = [counted(len(examples), examples.unit)]
    if pairings := list(dict.fromkeys(filter(None, (each.paired for each in readings)))):
        parts.append(f"paired {listed(pairings, 2)}")
    if left_out := sum(sum(each.left_out.values()) for each in readings):
        parts.append(f"{counted(left_out, 'row')} left out")
    if any(each.removed for each in readings):
        parts.append("markup removed")
    return ", ".join(parts)


def reading_lines(examples: Examples) -> list[str]:
    """Return two lines for the terminal or a notebook: the files, and the first example.

    Files that were read in the same way are listed together.
    """
    if not examples.readings:
        return []
    names: dict[str, list[str]] = {}
    paths = {reading.name for reading in examples.readings}
    uses = Counter(path.rpartition("/")[2] for path in paths)
    for reading in examples.readings:
        *folders, name = reading.name.split("/")
        shown = "/".join([*folders[-1:], name]) if uses[name] > 1 else name
        names.setdefault(description(reading), []).append(shown)
    files = (f"{listed(alike, _NAMED_FILES)} ({how})" for how, alike in names.items())
    first_output = list(_outputs(examples, 0).items())[:1]
    cells = [*_gold(examples, 0).items(), *first_output]
    pair = "; ".join(f"{name} {quoted(' '.join(cell_text(cell).split()))}" for name, cell in cells)
    # Rows that are already scored may have no texts.
    pair = pair or f"id {quoted(examples.ids[0])}"
    return [f"Read {'; '.join(files)}.", f"First {examples.unit}: {pair}"]


def first_cards(examples: Examples, view: View) -> list[Card]:
    """Return plain cards of the first examples. If there are no outputs, show their scores."""

    def card(row: int) -> Card:
        gold = (Line(name, cell_text(cell)) for name, cell in _gold(examples, row).items())
        outputs = _outputs(examples, row) or _scores(examples, row)
        shade = view.palette(list(outputs)).index
        given = (Line(name, cell_text(cell), shade=shade(name)) for name, cell in outputs.items())
        return Card(lines=[Line("id", examples.ids[row]), *gold, *given])

    return list(map(card, _first_rows(examples)))


def reading_sections(examples: Examples, view: View) -> Sequence[Section]:
    """Return a report's table of the files, and its cards of the first examples."""
    if not examples.readings:
        return []
    table = pd.DataFrame(
        {
            "file": reading.name,
            "format": reading.format,
            "rows": reading.rows,
            "columns": ", ".join(_roles(reading)),
            "paired": reading.paired,
            "left out": _left_out(reading),
            "removed": joined(reading.removed),
        }
        for reading in examples.readings
    )
    return [
        Section(title="How the files were read", table=table),
        Section(title="The first pairs, as they were scored", cards=first_cards(examples, view)),
    ]
