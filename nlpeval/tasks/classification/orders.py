"""Label orders for several tasks at once, as one list of words."""

from collections.abc import Collection, Sequence

from nlpeval.core.notices import InputError, SetOption
from nlpeval.tasks.classification.arguments import LABELS
from nlpeval.tasks.classification.labels import spellings_in
from nlpeval.tasks.classification.variants import Variant, variant_named, variants
from nlpeval.utils.wording import listed

Orders = dict[Variant, tuple[str, ...]]


def orders_by_variant(
    words: Sequence[str], scored: Collection[Variant], system: str | None
) -> Orders:
    """Return each task's label order.

    An order holds for each task whose classes it names; after `TASK:`, for that task alone.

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
        starts = {each: rest[: len(each.labels)] for each in variants().values() if each.labels}
        found = {
            each: start
            for each, start in starts.items()
            if (each is variant_named(name) if name else spellings_in(start) == set(each.labels))
        }
        if not found:
            titles = listed((each.title for each in scored if each.labels), 12)
            raise InputError(
                f"Labels differ by task, and {listed(rest, 6)} do not name the classes of one. "
                f"Name those of any of {titles}, as in contradiction,entailment,neutral; or start "
                "with the task, as in rte:1,0.",
                SetOption(LABELS.name, system=system),
            )
        (specific if name else general).update(found)
        rest = rest[max(map(len, found.values())) :]
    return general | specific
