"""Signs that predicted labels do not mean what they were taken to mean."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from nlpeval.core.arrays import Ints
from nlpeval.core.notices import Notice, SetOption, warning
from nlpeval.core.wording import listed
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.labels import Labels, Predicted

_FAR_BETTER = 20  # Points of accuracy.
_FEW_CLASSES = 7  # Every order is tried.


def label_notices(
    name: str,
    gold: Ints,
    predicted: Predicted,
    labels: Labels,
    *,
    spelled: Sequence[str],
    has_own_file: bool,
) -> Iterator[Notice]:
    """`spelled` is how a label order must name each class to change the predictions alone."""
    size, values = len(labels.names), predicted.values.astype(int)
    # Classes called 1, 2 and 3 are names, which no order of 0, 1 and 2 can change.
    numerals = {label for label in labels.names if label.isdigit()}
    are_codes = predicted.as_integers and numerals <= set(map(str, range(size)))
    if len(values) > 1 and np.ptp(values) == 0:
        yield warning(
            "constant-predictions",
            f"{name} predicts “{labels.names[values[0]]}” every time. MCC is then 0 by convention, "
            "and accuracy is no better than the majority baseline.",
        )
    elif are_codes and size <= _FEW_CLASSES:
        counts = np.bincount(values * size + gold, minlength=size**2).reshape(size, size)
        shares = 100 * counts / len(gold)
        best = max(permutations(range(size)), key=lambda order: shares[:, order].trace())
        now, then = shares.trace(), shares[:, best].trace()
        if then >= now + _FAR_BETTER:
            assumed = listed((labels.names[number] for number in labels.order), size)
            order = tuple(spelled[best[number]] for number in labels.order)
            yield warning(
                "label-order",
                f"{name}: its integers were read as {assumed}, for an accuracy of {now:.1f}. In "
                f"the order {','.join(order)} it would be {then:.1f}. Is that the model's order?",
                SetOption(LABELS.name, order, system=name if has_own_file else None),
            )
