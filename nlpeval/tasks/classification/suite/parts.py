"""Scoring one task within `glue all`, and adapting its notices to the whole run."""

from collections.abc import Sequence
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
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.classification.arguments import GOLD, LABELS, PREDICTIONS
from nlpeval.tasks.classification.scoring.evaluate import evaluate
from nlpeval.tasks.classification.scoring.evaluation import VariantEvaluation
from nlpeval.tasks.classification.suite.orders import orders_by_task
from nlpeval.tasks.classification.variants import TaskVariant
from nlpeval.tasks.common.sets import scored
from nlpeval.utils.cache import Cache


def evaluate_part(
    variant: TaskVariant, files: Sequence[Data | Table], request: Request, cache: Cache
) -> VariantEvaluation:
    """Score one task from its `files`: the gold data, followed by each system's predictions."""
    gold, *predictions = cast(Sequence[Data], files)
    shared, systems = orders_by_task(request.get(LABELS)).get(variant, ()), []
    for system, file in zip(request.systems, predictions, strict=True):
        order = orders_by_task(system.get(LABELS), system.name).get(variant, shared)
        own = SystemInputs(name=system.name).with_files(PREDICTIONS, file)
        systems.append(own.with_option(LABELS, order))
    alone = request.with_files(GOLD, gold).with_option(LABELS, () if systems else shared)
    try:
        part = evaluate(variant, replace(alone, task=variant.name, systems=tuple(systems)), cache)
    except InputError as error:
        message = f"{variant.title}: {error.message}"
        if isinstance(error.remedy, ChooseColumn):
            raise InputError(f"{message} To choose a column, score this task alone.") from None
        raise InputError(message, error.remedy) from None
    return scored(
        replace(part, notices=[_notice_for_suite(variant, request, n) for n in part.all_notices()])
    )


def _notice_for_suite(variant: TaskVariant, request: Request, notice: Notice) -> Notice:
    """Put the task's title before a notice, and keep only the fixes that work for `glue all`."""

    def setting(one: SetOption) -> SetOption:
        """Prefix a suggested label order with the task's name, and add it to the user's list."""
        if one.name != LABELS.name or not isinstance(one.value, tuple):
            return one
        given, (first, *rest) = (request.system(one.system) or request).get(LABELS), one.value
        return replace(one, value=(*given, f"{variant.name}:{first}", *rest))

    def adapted(remedy: Remedy | None) -> Remedy | None:
        if isinstance(remedy, SetForEach):
            return SetForEach(tuple(map(setting, remedy.settings)))
        return setting(remedy) if isinstance(remedy, SetOption) else None

    remedies = {f"{each.label} ({variant.title})": adapted(each.remedy) for each in notice.choices}
    choices = tuple(Alternative(label, remedy) for label, remedy in remedies.items() if remedy)
    message = f"{variant.title}: {notice.message}"
    return Notice(notice.code, message, notice.severity, adapted(notice.remedy), choices=choices)
