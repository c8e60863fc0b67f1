"""Operations on a measure's matrix of rows × statistics, whether it is dense or sparse.

With 1,000 classes, each row has 3,000 statistics, of which only three are not 0, so the matrix is a
SciPy sparse array. Indexing, adding, summing and multiplying work the same on dense and sparse
arrays. This module has the operations that differ.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from nlpeval.utils.arrays import Floats, Ints, Mask

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Stats: TypeAlias = "Floats | csr_array"
_WIDEST_DENSE = 60  # Up to here, SciPy is not worth its import.
_BLOCK_CELLS = 2**20


def one_hot(marks: Sequence[tuple[Ints, Mask | bool]], width: int) -> Stats:
    """Return a 0/1 matrix with `width` columns.

    Each item of `marks` is a pair: a column index for every row, and whether that cell is set to 1.
    """
    rows = np.arange(len(marks[0][0]))
    if width <= _WIDEST_DENSE:
        cells, starts = np.zeros(len(rows) * width), rows * width
        for columns, is_set in marks:
            cells[starts + columns] = is_set
        return cells.reshape(len(rows), width)
    from scipy.sparse import csr_array

    ones = (np.broadcast_to(is_set, len(rows)).astype(float) for _, is_set in marks)
    places = ((rows, columns) for columns, _ in marks)
    return sum(csr_array(mark, (len(rows), width)) for mark in zip(ones, places, strict=True))


def side_by_side(parts: Sequence[Stats], rows: Sequence[Ints], height: int) -> Stats:
    """Place matrices side by side in one matrix with `height` rows, and zeros elsewhere.

    Each matrix gets its own columns, and `rows` gives the row numbers that each one fills.
    """
    widths = [part.shape[1] for part in parts]
    if sum(widths) <= _WIDEST_DENSE:
        stats = np.zeros((height, sum(widths)))
        for part, part_rows, end in zip(parts, rows, np.cumsum(widths), strict=True):
            stats[part_rows, end - part.shape[1] : end] = dense(part)
        return stats
    from scipy.sparse import block_diag, csr_array

    in_turn = block_diag([csr_array(part) for part in parts], format="coo")
    places = np.concatenate(rows)[in_turn.row], in_turn.col
    return csr_array((in_turn.data, places), (height, sum(widths)))


def stacked(first: Stats, second: Stats) -> Stats:
    """Return the rows of `first` followed by the rows of `second`."""
    if isinstance(first, np.ndarray):
        return np.vstack([first, second])
    from scipy.sparse import vstack

    return vstack([first, second], format="csr")


def summed_by(group_of_row: Ints, stats: Stats, groups: int) -> Stats:
    """Return the sum of the rows in each group."""
    if isinstance(stats, np.ndarray):
        sums = np.zeros((groups, *stats.shape[1:]))
        np.add.at(sums, group_of_row, stats)
        return sums
    from scipy.sparse import csr_array

    rows = np.arange(len(group_of_row))
    return csr_array((np.ones(len(rows)), (group_of_row, rows)), (groups, len(rows))) @ stats


def filled_rows(stats: Stats) -> Mask:
    """Return a mask of the rows that have any non-zero statistic."""
    if isinstance(stats, np.ndarray):  # This makes no copy of them.
        return np.asarray(np.einsum("ij,ij->i", stats, stats) != 0)
    return np.asarray(abs(stats) @ np.ones(stats.shape[1]) != 0)


def filled_columns(stats: Stats) -> Mask:
    """Return a mask of the columns that have any non-zero value."""
    return filled_rows(stats.T)


def dense(stats: Stats) -> Floats:
    """Return the statistics as a NumPy array."""
    return stats if isinstance(stats, np.ndarray) else np.asarray(stats.toarray())


def dense_blocks(stats: Stats) -> Iterator[Floats]:
    """Yield the rows as dense arrays, in blocks that are small enough to fit in memory."""
    if isinstance(stats, np.ndarray) or not stats.shape[0]:
        yield dense(stats)
        return
    size = max(1, _BLOCK_CELLS // stats.shape[1])
    for start in range(0, stats.shape[0], size):
        yield dense(stats[start : start + size])
