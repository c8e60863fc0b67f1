"""Finding the user's columns that hold another system's output or score.

The search for low-scoring slices skips these columns, because the fact that two systems fail on the
same rows does not explain why they fail.
"""

import re
from collections import Counter

from nlpeval.analysis.slices.partition import numbers_of
from nlpeval.analysis.slices.user_columns import is_id_column
from nlpeval.core.evaluation import Evaluation, Feature, cached_for_all_rows

# A column counts as predictions if its Cohen's kappa with the gold label is above these. The bar
# is higher for numbers, because any 0/1 flag looks like numbered labels and may correlate with one.
_AGREEMENT_OF_NAMES, _AGREEMENT_OF_NUMBERS = 0.2, 0.5


@cached_for_all_rows
def columns_of_systems(evaluation: Evaluation) -> set[str]:
    """Return the user's columns that are named after a system or agree with the gold label."""
    features = evaluation.features
    gold = next((feature for feature in features.values() if feature.is_gold), None)
    systems = [_words(name) for name in evaluation.system_names]
    return {
        name
        for name in features.keys() & evaluation.extras.keys()
        if any(system in _words(name) for system in systems)
        or (gold is not None and _looks_predicted(features[name], gold))
    }


def unsearched_columns(evaluation: Evaluation) -> list[str]:
    """Return the user's columns that are not searched because they look like outputs or scores."""
    features, of_systems = evaluation.features, columns_of_systems(evaluation)
    sets = evaluation.sets.feature if evaluation.sets else None
    offered = (name for name in evaluation.extras if name in features and name != sets)
    skipped = (name for name in offered if name in of_systems or not features[name].searchable)
    return [name for name in skipped if not is_id_column(name)]


def _words(name: str) -> str:
    """Return a name's words with a space at each end, so that only whole words match."""
    return re.sub(r"[\W_]+", " ", f" {name.casefold()} ")


def _looks_predicted(column: Feature, gold: Feature) -> bool:
    """Return whether a column agrees with the gold label well enough to be predictions."""
    wanted, given = [str(label).casefold() for label in gold.values], _as_labels(column, gold)
    seen = sum(a == b for a, b in zip(wanted, given, strict=True)) / len(wanted)
    counts = Counter(given)
    by_chance = sum(counts[label] for label in wanted) / len(wanted) ** 2
    kappa = (seen - by_chance) / (1 - by_chance) if by_chance < 1 else 0
    return kappa > (_AGREEMENT_OF_NAMES if numbers_of(column) is None else _AGREEMENT_OF_NUMBERS)


def _as_labels(column: Feature, gold: Feature) -> list[str]:
    """Read a column as labels. A number is a label's name if possible, and else its index."""
    if (numbers := numbers_of(column)) is None:
        cells = (cell if isinstance(cell, tuple) else (cell,) for cell in column.values)
        return [";".join(map(str, cell)).casefold() for cell in cells]
    names = {str(place): label for place, label in enumerate(gold.order)}
    names |= {str(label): str(label) for label in set(gold.values)}
    return [names.get(f"{number:g}", "").casefold() for number in numbers]
