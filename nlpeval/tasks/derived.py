"""An evaluation that is made from another."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from nlpeval.core.evaluation import Evaluation
from nlpeval.core.measure import Measure
from nlpeval.core.memo import Memo

E = TypeVar("E", bound=Evaluation)


def afresh(evaluation: E) -> E:
    """A copy whose measures or columns may be changed, since it remembers no analysis.

    Features and output checks are still found once, for both.
    """
    systems = [
        replace(
            system,
            describe=partial(evaluation.output_features, system),
            check=partial(evaluation.flagged, system),
        )
        for system in evaluation.systems
    ]
    return replace(
        evaluation,
        systems=systems,
        describe=lambda: evaluation.features,
        filters={name: partial(evaluation.feature, name) for name in evaluation.filters},
        memo=Memo(256),
    )


class LazyMeasures(Mapping[str, Measure]):
    """Each is made on first use, so that stacked test sets need never be scored as one."""

    def __init__(self, keys: Sequence[str], make: Callable[[str], Measure]) -> None:
        self._keys, self._make = keys, cache(make)

    def __getitem__(self, key: str) -> Measure:
        if key not in self:
            raise KeyError(key)
        return self._make(key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
