"""One task among all: how it is scored, and how what it has to say is told."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from nlpeval.core.notices import ChooseColumn, InputError, Notice, Remedy, SetForEach, SetOption
from nlpeval.core.options import STRIP_MARKUP
from nlpeval.core.request import Cache, Request, SystemInputs
from nlpeval.inputs.table_systems import TABLE_SYSTEM_OPTIONS
from nlpeval.tasks.classification.all_files import FilesByVariant, only_file
from nlpeval.tasks.classification.arguments import GOLD, LABELS, PREDICTIONS
from nlpeval.tasks.classification.evaluation import VariantEvaluation
from nlpeval.tasks.classification.orders import Orders, as_words, orders_by_variant
from nlpeval.tasks.classification.scoring import evaluate
from nlpeval.tasks.classification.variants import Variant

Parts = Mapping[Variant, VariantEvaluation]
_ALONE = " To choose a column, score this task alone."


def given_orders(request: Request, scored: list[Variant]) -> dict[str, Orders]:
    """For each system: the orders for all, and over these its own."""
    shared = orders_by_variant(request.get(LABELS), scored, None)
    return {
        system.name: shared | orders_by_variant(system.get(LABELS), scored, system.name)
        for system in request.systems
    }


def evaluate_part(
    variant: Variant,
    request: Request,
    cache: Cache,
    *,
    gold: FilesByVariant,
    predicted: Mapping[str, FilesByVariant],
    orders: Mapping[str, Orders],
) -> VariantEvaluation:
    systems = tuple(
        SystemInputs(name=name)
        .with_files(PREDICTIONS, only_file(variant, files))
        .with_option(LABELS, orders[name].get(variant, ()))
        for name, files in predicted.items()
    )
    settings = request.gold(STRIP_MARKUP, *TABLE_SYSTEM_OPTIONS)
    alone = replace(settings, task=variant.name, systems=systems)
    alone = alone.with_files(GOLD, only_file(variant, gold))
    try:
        return evaluate(variant, alone, cache)
    except InputError as error:
        raise InputError(*_in_all(variant, error.message, error.remedy)) from None


def part_notices(parts: Parts, orders: Mapping[str, Orders]) -> Iterator[Notice]:
    """A system has one setting for all tasks, so each remedy mends all its orders at once."""
    mended = {
        system: {variant: order for variant, order in given.items() if variant in parts}
        for system, given in orders.items()
    }
    for variant, part in parts.items():
        for notice in part.notices:
            for setting in _suggested_orders(notice.remedy):
                if isinstance(setting.value, tuple):
                    mended.setdefault(str(setting.system), {})[variant] = setting.value
    for variant, part in parts.items():
        for notice in part.all_notices():
            message, remedy = _in_all(variant, notice.message, notice.remedy)
            if settings := tuple(
                replace(each, value=as_words(mended[str(each.system)]))
                for each in _suggested_orders(remedy)
            ):
                remedy = settings[0] if len(settings) == 1 else SetForEach(settings)
            yield Notice(notice.code, message, notice.severity, remedy)


def _suggested_orders(remedy: Remedy | None) -> list[SetOption]:
    settings = remedy.settings if isinstance(remedy, SetForEach) else [remedy]
    return [
        each
        for each in settings
        if isinstance(each, SetOption) and each.name == LABELS.name and each.value is not None
    ]


def _in_all(variant: Variant, message: str, remedy: Remedy | None) -> tuple[str, Remedy | None]:
    if isinstance(remedy, ChooseColumn):
        return f"{variant.title}: {message}{_ALONE}", None
    return f"{variant.title}: {message}", remedy
