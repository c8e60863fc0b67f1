"""What was read: each segment's outputs, references and source, lined up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from nlpeval.core.notices import Notice
from nlpeval.core.reading import FileReading
from nlpeval.core.wording import distinct, listed
from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE, SOURCE, SYSTEM
from nlpeval.formats.table import Table
from nlpeval.formats.texts import (
    given_references,
    present,
    reference_lists,
)
from nlpeval.tasks.generation.references import (
    segment_rows,
)
from nlpeval.tasks.generation.score_columns import Output

ROLES = (CANDIDATE, REFERENCE, SOURCE, ID, SYSTEM)


@dataclass(frozen=True, eq=False, kw_only=True)
class Segments:
    ids: Sequence[str]
    outputs: Mapping[str, Output]  # By the names that the request gives the systems.
    all_outputs: Sequence[Output]  # With those that it leaves out.
    references: Sequence[Sequence[str]]  # For each segment, all of its references.
    # By file, since each may be out of line on its own.
    reference_sets: Mapping[str, Sequence[Sequence[str]]]
    has_references: bool = True  # Else each is blank.
    sources: Sequence[str] | None = None
    extras: Mapping[str, Sequence[object]] = field(default_factory=dict)
    notices: Sequence[Notice] = ()
    readings: Sequence[FileReading] = ()

    @property
    def systems(self) -> dict[str, list[str]]:
        return {name: output.texts for name, output in self.outputs.items()}


def outputs_in(table: Table, owner: str) -> list[Output]:
    """Each candidate column is a system, named after its table."""
    name, columns = table.system or "", table.require_all(CANDIDATE)
    return [
        Output(
            name=name if len(columns) == 1 else f"{name} {column}",
            owner=owner,
            table=table,
            column=column,
        )
        for column in columns
    ]


def gathered(
    golds: Sequence[Table],
    systems: Sequence[Output],
    files: Sequence[Table],
    readings: Sequence[FileReading],
) -> Segments:
    extras: dict[str, Sequence[object]] = {}
    for table in golds:
        extras |= table.others(column for role in ROLES for column in table.find_all(role))
    given = given_references(golds)
    names = distinct([system.name for system in systems])
    outputs = {name: replace(each, name=name) for name, each in zip(names, systems, strict=True)}
    file_names = distinct([table.name for table in golds])
    return Segments(
        ids=segment_rows(golds[0]).ids,
        outputs=outputs,
        all_outputs=list(outputs.values()),
        references=list(map(present, given)),
        reference_sets={
            name: reference_lists([table]) for name, table in zip(file_names, golds, strict=True)
        },
        sources=golds[0].optional_texts(SOURCE),
        extras=extras,
        notices=[*(notice for table in files for notice in table.notices), *_blank_notices(given)],
        readings=readings,
    )


def _blank_notices(given: list[list[str]]) -> list[Notice]:
    partly_blank = [
        number
        for number, references in enumerate(given, 1)
        if any(map(str.strip, references)) and not all(map(str.strip, references))
    ]
    message = (
        "A blank reference counts as absent where the segment has another (segment "
        f"{listed(partly_blank)}). sacrebleu's command line counts it as a reference of length 0."
    )
    return [Notice("absent-references", message)] if partly_blank else []
