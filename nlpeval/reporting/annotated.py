"""Examples with the user's tags and notes, as tables and sections."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from nlpeval.core.annotations import TAG, Annotations
from nlpeval.core.arrays import Ints
from nlpeval.core.evaluation import Examples
from nlpeval.core.view import Selection, spelled
from nlpeval.core.wording import counted, distinct
from nlpeval.reporting.sections import Section
from nlpeval.reporting.tabs import tags

SAMPLING_SEED = 0  # Not the request's, since a sample that was tagged must stay the sample.
_REPORTED_EXAMPLES = 30


@dataclass(frozen=True)
class AnnotatedExamples:
    examples: Examples  # With their tags as a feature.
    annotations: Annotations

    def table(self, whole: pd.DataFrame, rows: Ints) -> pd.DataFrame:
        """These rows of a table of all the examples, with any tags and notes."""
        part, examples = whole.iloc[rows].copy(), self.examples
        notes = [self.annotations.get(examples.keys[r]) for r in rows] if self.annotations else []
        if examples.tags:
            values = examples.feature(TAG).values
            part[TAG] = ["; ".join(cast(tuple[str, ...], values[row])) for row in rows]
        if any(each and each.note for each in notes):
            name = distinct([*map(str, part.columns), "note"])[-1]
            part[name] = [each.note if each else "" for each in notes]
        return part

    def first_section(
        self, whole: pd.DataFrame, listed: Ints, order: str, selection: Selection
    ) -> Section:
        where = spelled(selection)
        return Section(
            title=f"Examples, {order}",
            note=f"The first of {len(listed):,}{f' where {where}' if where else ''}.",
            table=self.table(whole, listed[:_REPORTED_EXAMPLES]),
        )

    def notes_sections(self, whole: pd.DataFrame, selected: Ints) -> list[Section]:
        if not self.annotations:
            return []
        keys = self.examples.keys
        rows = np.array([row for row in selected if keys[row] in self.annotations], int)
        table = self.table(whole, rows)
        return [Section(title="Examples with tags or notes", table=table)] if len(rows) else []

    def tags_section(self, kept: Ints, population: Ints, what: str) -> Section:
        """`population` is what a random sample is drawn from, and `what` its name."""
        sampled = np.intersect1d(population, kept)
        section = tags.tags_section(
            self.examples.within(kept), sampled, what=what, seed=SAMPLING_SEED
        )
        if elsewhere := len(self.annotations.keys() - set(self.examples.keys)):
            told = f"{counted(elsewhere, 'example')} with tags or notes came from other gold data."
            return replace(section, note=f"{section.note} {told} They come back with it.".strip())
        return section
