"""The table model that pages, the terminal, reports and exports share, and its number formats."""

import math
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nlpeval.utils.arrays import Floats

# These columns are on the same scale, so they get the same number of decimals.
_SCORE_COLUMNS = (
    *("value", "low", "high", "other", "detectable"),
    *("difference", "difference_low", "difference_high"),
)


@dataclass(frozen=True)
class ScoreCell:
    """A rounded score. The best one is printed in bold, and a significant one has a star."""

    text: str
    is_best: bool = False
    is_significant: bool = False

    def __str__(self) -> str:
        return f"{self.text}*" if self.is_significant else self.text


@dataclass(frozen=True)
class ResultTable:
    """A table that can be exported.

    Attributes:
        data: The values at full precision, as CSV, xlsx and JSON hold them.
        caption: The caption in LaTeX.
        for_paper: If given, Markdown and LaTeX print this table of `ScoreCell`s instead of `data`.
            Its columns may have two levels of headings.
    """

    data: pd.DataFrame
    caption: str = "Results."
    for_paper: pd.DataFrame | None = None

    @property
    def printed(self) -> pd.DataFrame:
        """The table that Markdown and LaTeX print."""
        return self.data if self.for_paper is None else self.for_paper

    def numeric_columns(self) -> list[bool]:
        """Return whether each column of `printed` holds numbers, which are aligned to the right."""
        if self.for_paper is None:
            return [pd.api.types.is_numeric_dtype(dtype) for dtype in self.data.dtypes]
        return [isinstance(cell, ScoreCell) for cell in self.for_paper.iloc[0]]


def cell_text(value: object) -> str:
    """Return one value as text. Numbers are rounded, and a missing value is blank.

    >>> cell_text(0.12345), cell_text(12.0), cell_text(None), cell_text(["a", "b"])
    ('0.1235', '12', '', 'a | b')
    """
    if isinstance(value, list | tuple):
        return " | ".join(value)
    if not isinstance(value, float):
        return "" if value is None or value is pd.NA else str(value)
    if 0 < value < 5e-5:
        return "<0.0001"
    return _fixed(value, 4) if 0 < abs(value) < 1 else _fixed(value, 2).removesuffix(".00")


def header_texts(table: pd.DataFrame) -> list[str]:
    """Return the column headings as text. A heading with two levels is joined by a space."""
    return [
        " ".join(name).strip() if isinstance(name, tuple) else cell_text(name)
        for name in table.columns
    ]


def row_texts(table: pd.DataFrame) -> list[tuple[str, ...]]:
    """Return the rows as text, with the same number of decimals all the way down each column."""
    floats = {
        name: cells.to_numpy(float, na_value=np.nan)
        for name, cells in table.items()
        if pd.api.types.infer_dtype(cells) == "floating"
    }
    columns = [
        _float_texts(name, floats) if name in floats else list(map(cell_text, cells.tolist()))
        for name, cells in table.items()
    ]
    return list(zip(*columns, strict=True))


def _float_texts(name: Hashable, floats: dict[Hashable, Floats]) -> list[str]:
    if name == "p":
        return ["<0.0001" if p < 1e-4 else _fixed(p, 4) for p in floats[name]]
    is_score = name in _SCORE_COLUMNS
    same_scale = [each for each in floats if each in _SCORE_COLUMNS] if is_score else [name]
    numbers = np.concatenate([floats[each] for each in same_scale])
    sizes = np.abs(numbers[np.isfinite(numbers)])
    digits = 4 if sizes.max(initial=0) <= 1 else 2
    if not is_score and (sizes == sizes.round()).all():
        digits = 0  # Ranks or counts, which are floats only because some are missing.
    return [_fixed(number, digits) for number in floats[name].tolist()]


def _fixed(number: float, digits: int) -> str:
    return "" if math.isnan(number) else f"{number:z.{digits}f}"
