"""Examples with the user's tags and notes, as tables and sections."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from nlpeval.core.annotations import TAG, Annotation, Annotations
from nlpeval.core.evaluation import Evaluation, Examples
from nlpeval.core.view import Selection, selection_text
from nlpeval.reporting.sections import Section
from nlpeval.reporting.tabs import tags
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import counted, listed, make_unique, quoted

SAMPLING_SEED = 0  # Not the request's, since a sample that was tagged must stay the sample.
_REPORTED_EXAMPLES = 30
_NONE = Annotation()


@dataclass(frozen=True)
class AnnotatedExamples:
    examples: Examples  # With the tags in view as a feature.
    annotations: Annotations  # Those of all systems.
    system: str  # The one in focus.

    @property
    def _systems(self) -> list[str]:
        return self.examples.system_names if isinstance(self.examples, Evaluation) else []

    @property
    def _tagged_systems(self) -> list[str]:
        names = (name for each in self.annotations.values() for name in each.system_tags)
        return list(dict.fromkeys(names))

    def _on_rows(self, rows: Ints) -> list[Annotation]:
        return [self.annotations.get(self.examples.keys[row], _NONE) for row in rows]

    def table(self, whole: pd.DataFrame, rows: Ints) -> pd.DataFrame:
        """Take rows from a table of all examples, and add columns for their tags and notes."""
        part = whole.iloc[rows].copy()
        if not self.annotations:
            return part

        def add_column(name: str, cells: list[str]) -> None:
            part[make_unique([*map(str, part.columns), name])[-1]] = cells

        annotations = self._on_rows(rows)
        if self.examples.tags:
            values = self.examples.feature(TAG).values
            part[TAG] = ["; ".join(cast(tuple[str, ...], values[row])) for row in rows]
        for system in self._tagged_systems:
            if self._systems != [system]:
                cells = ["; ".join(each.system_tags.get(system, ())) for each in annotations]
                add_column(f"{system} {TAG}", cells)
        if any(each.note for each in annotations):
            add_column("note", [each.note for each in annotations])
        return part

    def first_section(
        self, whole: pd.DataFrame, rows: Ints, order: str, selection: Selection
    ) -> Section:
        where = selection_text(selection)
        return Section(
            title=f"Examples, {order}",
            note=f"The first of {len(rows):,}{f' where {where}' if where else ''}.",
            table=self.table(whole, rows[:_REPORTED_EXAMPLES]),
        )

    def notes_sections(self, whole: pd.DataFrame, selected: Ints) -> list[Section]:
        if not self.annotations:
            return []
        keys = self.examples.keys
        rows = np.array([row for row in selected if keys[row] in self.annotations], int)
        table = self.table(whole, rows)
        return [Section(title="Examples with tags or notes", table=table)] if len(rows) else []

    def tags_sections(self, kept: Ints, population: Ints, what: str) -> list[Section]:
        """Count the tags of the system in focus, and their shares of a sample of `population`.

        `what` is the population's name. Among several systems, a tag that belongs to none of them
        is counted separately.
        """
        examples, unassigned = self.examples.within(kept), []
        if len(self._systems) > 1 and self.annotations:
            own = {
                key: Annotation(each.system_tags.get(self.system, ()))
                for key, each in self.annotations.items()
            }
            examples, unassigned = examples.annotated(own), self._unassigned_sections(kept)
        sampled = np.intersect1d(population, kept)
        section = tags.tags_section(examples, sampled, what=what, seed=SAMPLING_SEED)
        note = " ".join([section.note, *self._not_shown()]).strip()
        return [replace(section, note=note), *unassigned]

    def _unassigned_sections(self, kept: Ints) -> list[Section]:
        counts = Counter(name for each in self._on_rows(kept) for name in each.example_tags)
        section = Section(
            title="Tags without a system",
            answer="These tags were saved without a system, so they count for no system's errors.",
            table=pd.DataFrame(counts.most_common(), columns=[TAG, "examples"]),
        )
        return [section] if counts else []

    def _not_shown(self) -> list[str]:
        """Return a sentence for each kind of annotation that is kept but not in view."""
        sentences = []
        if elsewhere := len(self.annotations.keys() - set(self.examples.keys)):
            sentences.append(
                f"{counted(elsewhere, 'example')} with tags or notes came from other gold data. "
                "They come back with it."
            )
        if others := [quoted(name) for name in self._tagged_systems if name != self.system]:
            sentences.append(f"Tags on the outputs of {listed(others)} are not counted here.")
        return sentences
