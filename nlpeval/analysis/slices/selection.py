"""Finding the rows that meet a selection of conditions."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from nlpeval.analysis.slices.partition import numbers_of, slice_rows
from nlpeval.core.evaluation import Cell, Examples, cached_for_all_rows
from nlpeval.core.notices import InputError
from nlpeval.core.view import Condition, Relation, Selection
from nlpeval.inputs.tables.cells import as_number
from nlpeval.text.language import guess_language
from nlpeval.text.words import words
from nlpeval.utils.arrays import Floats, Ints, Mask
from nlpeval.utils.wording import quoted

_LONGEST_NUMBER = 18  # Digits.
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_RANGE = re.compile(
    rf"over (?P<over>{_NUMBER})|(?:up to |(?P<low>{_NUMBER})(?P<dash>-| to ))(?P<high>{_NUMBER})"
)
_COMPARISONS = {
    Relation.AT_MOST: np.less_equal,
    Relation.BELOW: np.less,
    Relation.AT_LEAST: np.greater_equal,
    Relation.ABOVE: np.greater,
}


@cached_for_all_rows
def select(examples: Examples, selection: Selection) -> Ints:
    """Return the rows that meet every condition, in ascending order."""
    rows: Ints = np.arange(len(examples))
    for condition in selection:
        rows = np.intersect1d(rows, _meeting(examples, condition), assume_unique=True)
    return rows


def _meeting(examples: Examples, condition: Condition) -> Ints:
    feature, value, system = condition.feature, condition.value, condition.system
    match condition.relation:
        case Relation.EQUALS:
            return rows_equal_to(examples, feature, value, system)
        case Relation.DIFFERS:
            equal = rows_equal_to(examples, feature, value, system)
            return np.setdiff1d(np.arange(len(examples)), equal)
        case Relation.AT_MOST | Relation.BELOW | Relation.AT_LEAST | Relation.ABOVE:
            if (numbers := numbers_of(examples.feature(feature, system))) is None:
                raise InputError(
                    f"The feature {quoted(feature)} is not a number, so it cannot be compared "
                    "with < or >. Use = with one of its values."
                )
            return np.flatnonzero(_COMPARISONS[condition.relation](numbers, _bound(condition)))
        case Relation.HAS:
            return _having(examples, value)
        case Relation.MENTIONS:
            rows = zip(*examples.searched_columns(), strict=True)
            return np.flatnonzero([any(_mentions(cell, value) for cell in row) for row in rows])
        case Relation.IS_ROW:
            if not value.strip().isdecimal() or len(value) > _LONGEST_NUMBER:
                raise InputError(f"{quoted(value)} is not a row number. Rows start at 1.")
            return np.array([int(value) - 1])
        case Relation.IDS:
            return _between_ids(list(examples.ids), value)
        case Relation.CHANGED | Relation.WRONG | Relation.REST:  # `Focus.meeting` handles these.
            raise InputError(
                f"{quoted(condition)} needs systems' scores, but this task has none. Remove it."
            )


def _between_ids(ids: Sequence[str], stretch: str) -> Ints:
    """Return the rows from one id to another. If ids repeat, every such range is included."""
    splits = ((stretch[: to.start()], stretch[to.end() :]) for to in re.finditer(" to ", stretch))
    if (pair := next((each for each in splits if set(each) <= set(ids)), None)) is None:
        raise InputError(f"{quoted(stretch)} does not name two ids. Write “ids FIRST to LAST”.")
    ends = [row for row, name in enumerate(ids) if name in pair]
    between = (range(a, b) for a, b in pairwise(ends) if ids[a] == pair[0] != ids[b])
    return np.array(sorted(set(ends).union(*between)))


def rows_equal_to(examples: Examples, feature: str, value: str, system: str | None) -> Ints:
    """Return the rows of the slice with this name, or else the rows that have this value."""
    if (rows := slice_rows(examples, feature, system).get(value)) is not None:
        return rows
    described = examples.feature(feature, system)
    if (numbers := numbers_of(described)) is not None:
        return np.flatnonzero(_in_range(numbers, value))
    cells = (cell if isinstance(cell, tuple) else (cell,) for cell in described.values)
    return np.flatnonzero([value in names for names in cells])


def _in_range(numbers: Floats, name: str) -> Mask:
    """Return a mask of the numbers that are in a range such as “5-9”, or equal a single number.

    The range need not be one of the feature's slices. It may come from a single test set.
    """
    if match := _RANGE.fullmatch(name):
        low, high = float(match["low"] or match["over"] or "-inf"), float(match["high"] or "inf")
        # A range of integers includes its lower end.
        are_whole = match["dash"] == "-" or not np.nan_to_num(numbers % 1).any()
        above = numbers >= low if match["low"] and are_whole else numbers > low
        return above & (numbers <= high)
    return np.asarray(numbers == as_number(name))


def _bound(condition: Condition) -> float:
    try:
        bound = float(condition.value)
    except ValueError:
        bound = math.nan
    if math.isnan(bound):
        raise InputError(
            f"{quoted(condition.feature)} is compared with {quoted(condition.value)}, which is "
            "not a number. Give one such as 40 or 0.5."
        )
    return bound


def _mentions(cell: Cell, text: str) -> bool:
    if isinstance(cell, str):
        return text.casefold() in cell.casefold()
    return isinstance(cell, Sequence) and any(_mentions(part, text) for part in cell)


def _having(examples: Examples, phrase: str) -> Ints:
    """Return the rows whose input has these words in this order."""
    lang, index = language_of(examples), word_rows(examples)
    if (word := phrase.lower()) in index:  # Tokenized again, “id” would become “I'd”.
        return np.array(index[word])
    if not (wanted := words(phrase, lang)):  # Punctuation alone is searched as plain text.
        return np.flatnonzero([phrase in text for text in examples.inputs])
    rows = set.intersection(*(set(index.get(word, ())) for word in wanted))
    run = _spaced(wanted)
    in_order = (row for row in rows if run in _spaced(words(examples.inputs[row], lang)))
    return np.array(sorted(in_order), int)


def _spaced(text_words: Sequence[str]) -> str:
    """Join words with a space at each end too, so that only whole words match."""
    return f" {' '.join(text_words)} "


@cached_for_all_rows
def word_rows(examples: Examples) -> dict[str, list[int]]:
    """Return an index from each word to the rows whose input contains it."""
    lang, rows = language_of(examples), defaultdict(list)
    for row, text in enumerate(examples.inputs):
        for word in dict.fromkeys(words(text, lang)):
            rows[word].append(row)
    return dict(rows)


@cached_for_all_rows
def language_of(examples: Examples) -> str:
    """Return the detected language of the inputs."""
    return guess_language(examples.inputs)
