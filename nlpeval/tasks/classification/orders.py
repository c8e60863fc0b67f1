"""Label orders for several tasks at once, as one list of words."""

from collections.abc import Collection, Mapping, Sequence

from nlpeval.core.notices import InputError, SetOption
from nlpeval.core.wording import listed
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.labels import spelling
from nlpeval.tasks.classification.variants import Variant, variant_named, variants

Orders = dict[Variant, tuple[str, ...]]


def orders_by_variant(
    words: Sequence[str], scored: Collection[Variant], system: str | None
) -> Orders:
    """An order holds for each task whose classes it names; after `TASK:`, for that task alone.

    >>> words = ["positive", "negative", "rte:not_entailment", "entailment"]
    >>> {task.name: order for task, order in orders_by_variant(words, [], None).items()}
    {'sst2': ('positive', 'negative'), 'rte': ('not_entailment', 'entailment')}
    """
    general: Orders = {}
    specific: Orders = {}
    rest = tuple(words)
    while rest:
        name, _, first = rest[0].rpartition(":")
        rest = (first.strip(), *rest[1:])
        if task := variant_named(name):
            by_task = {task: rest[: len(task.labels)]} if task.labels else {}
            specific |= by_task
        else:
            by_task = {} if name else _named_by_the_start(rest)
            general |= by_task
        if not by_task:
            titles = listed((each.title for each in scored if each.labels), 12)
            raise InputError(
                f"Labels differ by task, and {listed(rest, 6)} do not name the classes of one. "
                f"Name those of any of {titles}, as in contradiction,entailment,neutral; or start "
                "with the task, as in rte:1,0.",
                SetOption(LABELS.name, system=system),
            )
        rest = rest[max(map(len, by_task.values())) :]
    return general | specific


def _named_by_the_start(words: tuple[str, ...]) -> Orders:
    starts = {each: words[: len(each.labels)] for each in variants().values() if each.labels}
    return {
        variant: start
        for variant, start in starts.items()
        if set(map(spelling, start)) == set(variant.labels)
    }


def as_words(orders: Mapping[Variant, Sequence[str]]) -> tuple[str, ...]:
    """What `orders_by_variant` reads as these orders."""
    return tuple(
        word
        for variant, (first, *others) in orders.items()
        for word in (f"{variant.name}:{first}", *others)
    )
