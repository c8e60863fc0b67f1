"""One task within `glue all`: its request, and its notices as those of the whole."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import cast

from nlpeval.core.files import Data
from nlpeval.core.notices import (
    Alternative,
    ChooseColumn,
    InputError,
    Notice,
    Remedy,
    SetForEach,
    SetOption,
)
from nlpeval.core.request import Request, SystemInputs
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.inputs.systems.renaming import TABLE_SYSTEM_OPTIONS
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.classification.arguments import GOLD, LABELS, PREDICTIONS
from nlpeval.tasks.classification.evaluation import VariantEvaluation
from nlpeval.tasks.classification.orders import orders_by_variant
from nlpeval.tasks.classification.scoring import evaluate
from nlpeval.tasks.classification.variants import Variant
from nlpeval.utils.cache import Cache

Parts = Mapping[Variant, VariantEvaluation]


def evaluate_part(
    variant: Variant,
    request: Request,
    cache: Cache,
    *,
    gold: Data | Table,
    predictions: Mapping[str, Data],
    scored: Collection[Variant],
) -> VariantEvaluation:
    """Score one of the `scored` tasks. Its messages start with its title."""
    shared = orders_by_variant(request.get(LABELS), scored, None)
    systems = []
    for each in request.systems:
        orders = shared | orders_by_variant(each.get(LABELS), scored, each.name)
        system = SystemInputs(name=each.name).with_files(PREDICTIONS, predictions[each.name])
        systems.append(system.with_option(LABELS, orders.get(variant, ())))
    alone = request.gold(*MARKUP_OPTIONS, *TABLE_SYSTEM_OPTIONS).with_files(GOLD, cast(Data, gold))
    alone = alone if systems else alone.with_option(LABELS, shared.get(variant, ()))
    try:
        part = evaluate(variant, replace(alone, task=variant.name, systems=tuple(systems)), cache)
    except InputError as error:
        if isinstance(error.remedy, ChooseColumn):
            advice = "To choose a column, score this task alone."
            raise InputError(f"{variant.title}: {error.message} {advice}") from None
        raise InputError(f"{variant.title}: {error.message}", error.remedy) from None
    return replace(part, notices=[_in_all(variant, request, each) for each in part.all_notices()])


def _in_all(variant: Variant, request: Request, notice: Notice) -> Notice:
    """A label order is added to those that were given. No column can be chosen for one task."""

    def setting(one: SetOption) -> SetOption:
        if one.name != LABELS.name or not isinstance(one.value, tuple):
            return one
        given, (first, *rest) = (request.system(one.system) or request).get(LABELS), one.value
        return replace(one, value=(*given, f"{variant.name}:{first}", *rest))

    def for_all(remedy: Remedy | None) -> Remedy | None:
        if isinstance(remedy, SetForEach):
            return SetForEach(tuple(map(setting, remedy.settings)))
        return setting(remedy) if isinstance(remedy, SetOption) else None

    choices = (
        Alternative(f"{choice.label} ({variant.title})", new)
        for choice in notice.choices
        if (new := for_all(choice.remedy))
    )
    message, remedy = f"{variant.title}: {notice.message}", for_all(notice.remedy)
    return Notice(notice.code, message, notice.severity, remedy, choices=tuple(choices))
