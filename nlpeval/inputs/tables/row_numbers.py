"""Row numbers, which serve as the ids of rows that have none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import overload


@dataclass(frozen=True)
class RowNumbers(Sequence[str]):
    """A sequence of numbers as strings, converted on access because millions would be slow.

    >>> list(RowNumbers(range(1, 9))[2:4])
    ['3', '4']
    """

    numbers: Sequence[int]

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[str]:
        return map(str, self.numbers)

    @overload
    def __getitem__(self, rows: int) -> str: ...

    @overload
    def __getitem__(self, rows: slice) -> Sequence[str]: ...

    def __getitem__(self, rows: int | slice) -> str | Sequence[str]:
        return (
            RowNumbers(self.numbers[rows]) if isinstance(rows, slice) else str(self.numbers[rows])
        )
