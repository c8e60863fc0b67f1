"""The user's tags and notes, as columns of the table of examples and as the tab "Tags"."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from nlpeval.core.annotations import TAG, Annotation
from nlpeval.core.evaluation import Evaluation
from nlpeval.reporting.results.rows import SelectableRows
from nlpeval.reporting.sections import Section
from nlpeval.reporting.tabs.tags import tags_section
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import counted, listed, make_unique, quoted

_NO_ANNOTATION = Annotation()


def with_annotations(result: SelectableRows, table: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    """Take rows from a table of all examples, and add columns for their tags and notes."""
    part = table.iloc[rows].copy()
    if not result.annotations:
        return part

    def add_column(name: str, cells: list[str]) -> None:
        part[make_unique([*map(str, part.columns), name])[-1]] = cells

    annotations = _annotations_of(result, rows)
    if result.annotated_rows.tags:
        values = result.annotated_rows.feature(TAG).values
        part[TAG] = ["; ".join(cast(tuple[str, ...], values[row])) for row in rows]
    for system in _systems_with_tags(result):
        if _systems(result) != [system]:
            cells = ["; ".join(each.system_tags.get(system, ())) for each in annotations]
            add_column(f"{system} {TAG}", cells)
    if any(each.note for each in annotations):
        add_column("note", [each.note for each in annotations])
    return part


def tags_sections(result: SelectableRows, population: Ints, what: str) -> list[Section]:
    """Count the user's tags on the selected system's outputs, and estimate how common each is.

    The estimates are shares of the rows in `population`, which `what` names, such as "errors". With
    several systems, tags that belong to no system are counted in a separate section.
    """
    # Examples that were selected by a tag are not a random sample, so those conditions are ignored.
    kept = result.meeting(tuple(test for test in result.view.obeyed if test.feature != TAG))
    examples, unassigned = result.annotated_rows.within(kept), []
    if len(_systems(result)) > 1 and result.annotations:
        own = {
            key: Annotation(each.system_tags.get(result.tagged_system, ()))
            for key, each in result.annotations.items()
        }
        examples, unassigned = examples.annotated(own), _unassigned_sections(result, kept)
    section = tags_section(examples, np.intersect1d(population, kept), what)
    note = " ".join([section.note, *_not_counted(result)]).strip()
    return [replace(section, note=note), *unassigned]


def _unassigned_sections(result: SelectableRows, rows: Ints) -> list[Section]:
    counts = Counter(name for each in _annotations_of(result, rows) for name in each.example_tags)
    section = Section(
        title="Tags without a system",
        answer="These tags were saved without a system, so they are not counted for any system.",
        table=pd.DataFrame(counts.most_common(), columns=[TAG, "examples"]),
    )
    return [section] if counts else []


def _not_counted(result: SelectableRows) -> Iterator[str]:
    """Yield sentences about the tags and notes that are stored but left out of the counts."""
    if elsewhere := len(result.annotations.keys() - set(result.rows.keys)):
        yield (
            f"{counted(elsewhere, 'example')} with tags or notes came from other gold data. "
            "Load that data to see them again."
        )
    if others := [name for name in _systems_with_tags(result) if name != result.tagged_system]:
        yield f"Tags on the outputs of {listed(map(quoted, others))} are not counted here."


def _annotations_of(result: SelectableRows, rows: Ints) -> list[Annotation]:
    keys = result.rows.keys
    return [result.annotations.get(keys[row], _NO_ANNOTATION) for row in rows]


def _systems(result: SelectableRows) -> list[str]:
    return result.rows.system_names if isinstance(result.rows, Evaluation) else []


def _systems_with_tags(result: SelectableRows) -> list[str]:
    names = (name for each in result.annotations.values() for name in each.system_tags)
    return list(dict.fromkeys(names))
