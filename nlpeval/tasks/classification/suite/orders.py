"""Parsing the label orders of several tasks from one list of words."""

from collections.abc import Sequence

from nlpeval.core.notices import InputError, SetOption
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.labels import spellings_in
from nlpeval.tasks.classification.variants import TaskVariant, variant_named, variants
from nlpeval.utils.wording import listed

Orders = dict[TaskVariant, tuple[str, ...]]


def orders_by_task(words: Sequence[str], system: str | None = None) -> Orders:
    """Return each task's label order.

    An order applies to every task that has exactly those classes. If it starts with `TASK:`, it
    applies to that task only.

    >>> words = ["positive", "negative", "rte:not_entailment", "entailment"]
    >>> {task.name: order for task, order in orders_by_task(words).items()}
    {'sst2': ('positive', 'negative'), 'rte': ('not_entailment', 'entailment')}
    """
    general, specific, rest = Orders(), Orders(), tuple(words)
    while rest:
        name, _, first = rest[0].rpartition(":")
        rest, found = (first.strip(), *rest[1:]), Orders()
        for variant in variants().values():
            order = rest[: len(variant.labels)]
            has_these_classes = spellings_in(order) == set(variant.labels)
            if order and (variant is variant_named(name) if name else has_these_classes):
                found[variant] = order
        if not found:
            raise InputError(
                f"The label order lists {listed(rest, 6)}, but no task has those classes. Classes "
                "differ by task, so list one task's class names, as in “positive,negative”, or "
                "put the task's name first, as in “rte:1,0”.",
                SetOption(LABELS.name, system=system),
            )
        (specific if name else general).update(found)
        rest = rest[max(map(len, found.values())) :]
    return general | specific
