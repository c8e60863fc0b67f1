"""Each value of a column as a test set of its own, and their mean as the score."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from nlpeval.analysis.slices import exact, numbers_of
from nlpeval.analysis.user_columns import with_columns
from nlpeval.core.arrays import Ints, Mask
from nlpeval.core.averages import mean_of_sets
from nlpeval.core.evaluation import Evaluation, Feature, Features, Sets, System, Value
from nlpeval.core.notices import InputError, Notice, SetOption, warning
from nlpeval.core.options import Text
from nlpeval.core.wording import counted, joined, listed, plural, quoted
from nlpeval.formats.table import key
from nlpeval.tasks.clusters import spelt_like
from nlpeval.tasks.derived import E, afresh

POOLED = "none"
BY = Text(
    name="by",
    label="Test sets",
    help=(
        "The feature or column whose values are each scored as a test set of their own. The score "
        f"is then their mean. “{POOLED}” pools all rows."
    ),
    unset="the data's own, if any",
)
MOST_SETS = 300
_UNNAMED = "(no value)"
_TO_POOL = SetOption(BY.name, POOLED)
# From an evaluation to that of some of its rows, as if no others had been given.
EvaluateRows = Callable[[E, Ints], Evaluation]


def default_sets(column: str, columns: Mapping[str, Sequence[object]]) -> Sets | None:
    """Return the sets that a column names, if it exists and has a usable number of values."""
    if column not in columns:
        return None
    sets = sets_of(column, columns[column])
    return sets if 1 < len(sets.names) <= MOST_SETS else None


def find_sets(evaluation: Evaluation, asked: str | None) -> Sets | None:
    """Return the sets that the user asked for, or else the evaluation's default sets."""
    name, default = (asked or "").strip(), evaluation.sets
    if name.lower() == POOLED:
        return None
    if not name or (default and spelt_like(name, [default.feature])):
        return default
    sets = sets_of(*_column(evaluation, name))
    if len(sets.names) > MOST_SETS or 1 < len(sets.names) == len(evaluation):
        raise InputError(
            f"{quoted(sets.feature)} has {len(sets.names):,} values in "
            f"{counted(len(evaluation), evaluation.unit)}, too many for each to be a test set. "
            "Choose a column with fewer, or pool the rows.",
            _TO_POOL,
        )
    return sets


def names_sets(asked: str | None) -> bool:
    return (asked or "").strip().lower() not in ("", POOLED)


def set_choices(evaluation: Evaluation) -> list[str]:
    """What can tell test sets apart. This finds the features."""
    features = {name: each.values for name, each in evaluation.features.items()}
    most = min(MOST_SETS, len(evaluation) - 1)
    columns = {**evaluation.extras, **features, **evaluation.extras}  # Its own first, and they win.
    fitting = (name for name in columns if 1 < len(sets_of(name, columns[name]).names) <= most)
    return [*fitting, POOLED]


def _column(evaluation: Evaluation, name: str) -> tuple[str, Sequence[object]]:
    """Features come last, since they wait for spaCy."""
    if column := spelt_like(name, list(evaluation.extras)):
        return column, evaluation.extras[column]
    if feature := spelt_like(name, list(evaluation.features)):
        return feature, evaluation.features[feature].values
    problem = f"There is no feature or column {quoted(name)} to tell the test sets apart."
    if spelt_like(name, evaluation.feature_names()):
        problem = f"{quoted(name)} describes the output, and all systems need the same test sets."
    choices = listed(dict.fromkeys([*evaluation.extras, *evaluation.features, POOLED]), 20)
    raise InputError(f"{problem} Choose among {choices}.", SetOption(BY.name))


def sets_of(feature: str, cells: Sequence[object]) -> Sets:
    places: dict[str, int] = {}
    of_row = [places.setdefault(_set_name(cell) or _UNNAMED, len(places)) for cell in cells]
    return Sets(feature=feature, names=list(places), of_row=np.array(of_row))


def _set_name(cell: object) -> str:
    if isinstance(cell, list | tuple):
        return "; ".join(map(_set_name, cell))
    if isinstance(cell, float):
        return "" if np.isnan(cell) else exact(cell)
    return "" if cell is None else key(str(cell))


def in_sets(whole: E, sets: Sets, evaluate_rows: EvaluateRows[E] | None) -> E:
    """The same rows, with each measure as the mean of the sets' own."""
    all_rows = list(sets.rows().values())
    if evaluate_rows is None:
        whole = afresh(whole)
        by_set = [[_on_rows(system, rows) for system in whole.systems] for rows in all_rows]
    else:
        parts = [evaluate_rows(whole, rows) for rows in all_rows]
        alone = evaluate_rows(whole, np.arange(len(whole)))
        whole = _with_findings_of(parts, afresh(whole), sets, outdated=alone.notices)
        by_set = [list(part.systems) for part in parts]
    lacking = {metric: _lacking(by_set, metric) for metric in whole.metrics}

    def with_means(place: int, system: System) -> System:
        measures = {}
        for metric in system.measures:
            of_sets = (systems[place].measures[metric] for systems in by_set)
            gaps = lacking.get(metric, ()) if sets.weights is None else ()
            named = dict(zip(sets.names, of_sets, strict=True))
            measures[metric] = mean_of_sets(named, sets, list(compress(sets.names, gaps)))
        return replace(system, measures=measures)

    systems = [with_means(place, system) for place, system in enumerate(whole.systems)]
    means = replace(whole, sets=sets, systems=systems)
    notices = [*whole.notices, _notice(whole.unit, sets), *_gap_notices(means, sets, lacking)]
    return replace(means, notices=notices)


def with_set_feature(evaluation: E) -> E:
    """Each set can be selected by its name, whatever its column looked like."""
    if (sets := evaluation.sets) is None:
        return evaluation

    def describe() -> Features:
        given = evaluation.features.get(sets.feature)
        if given and numbers_of(given) is not None and _UNNAMED not in sets.names:
            named = given  # So that ranges still select rows.
        else:
            values = [sets.names[place] for place in sets.of_row]
            named = replace(given or Feature(()), values=values, order=sets.names)
        return {**evaluation.features, sets.feature: replace(named, searchable=False)}

    return replace(afresh(evaluation), describe=describe)


def _on_rows(system: System, rows: Ints) -> System:
    alone = system.measures_alone(rows)
    measures = {key: alone.get(key) or each.take(rows) for key, each in system.measures.items()}
    return replace(system, measures=measures)


def _lacking(by_set: Sequence[Sequence[System]], metric: str) -> list[list[str]]:
    """For each set, the systems that have no score on it."""
    return [
        [system.name for system in systems if system.measures[metric].value() is None]
        for systems in by_set
    ]


def _with_findings_of(
    parts: Sequence[Evaluation], whole: E, sets: Sets, outdated: Sequence[Notice]
) -> E:
    """With the features, output checks and notices that each set has on its own."""

    def output_features(name: str) -> Features:
        return _joined_features([part.system(name).describe() for part in parts], sets)

    def flags(name: str) -> Mapping[str, Mask]:
        joined: dict[str, Mask] = {}
        for part, rows in zip(parts, sets.rows().values(), strict=True):
            for code, mask in part.flagged(part.system(name)).items():
                joined.setdefault(code, np.zeros(len(whole), bool))[rows] = mask
        return joined

    def features() -> Features:
        return with_columns(_joined_features([part.features for part in parts], sets), whole.extras)

    def one_filter(name: str) -> Feature:
        return _joined_features([{name: part.feature(name)} for part in parts], sets)[name]

    systems = [
        replace(each, describe=partial(output_features, each.name), check=partial(flags, each.name))
        for each in whole.systems
    ]
    kept = (notice for notice in whole.notices if notice not in outdated)
    return replace(
        whole,
        systems=systems,
        describe=features,
        filters={**whole.filters, **{name: partial(one_filter, name) for name in parts[0].filters}},
        notices=[*kept, *_notices_by_set(parts, sets)],
    )


def _joined_features(by_set: Iterable[Features], sets: Sets) -> Features:
    values: dict[str, list[Value]] = {}
    described: dict[str, Feature] = {}
    for features, rows in zip(by_set, sets.rows().values(), strict=True):
        for name, feature in features.items():
            described.setdefault(name, feature)
            column = values.setdefault(name, [None] * len(sets.of_row))
            for row, value in zip(rows.tolist(), feature.values, strict=True):
                column[row] = value
    return {name: replace(feature, values=values[name]) for name, feature in described.items()}


def _notices_by_set(parts: Sequence[Evaluation], sets: Sets) -> Iterator[Notice]:
    places: dict[Notice, list[str]] = {}
    for name, part in zip(sets.names, parts, strict=True):
        for notice in part.notices:
            places.setdefault(notice, []).append(name)
    for notice, names in places.items():
        yield replace(notice, message=f"In {listed(names)}: {notice.message}")


def _notice(unit: str, sets: Sets) -> Notice:
    message = (
        f"Each of the {len(sets.names)} values of {quoted(sets.feature)} is a test set, and a "
        f"score is the mean over the sets. {sets.weighting}"
    )
    if (unnamed := sets.rows().get(_UNNAMED)) is not None:
        message += f" One set is the {counted(len(unnamed), unit)} with no value."
    return Notice("sets", f"{message} The {plural(unit)} can also be pooled.", remedy=_TO_POOL)


def _gap_notices(
    whole: Evaluation, sets: Sets, lacking: Mapping[str, Sequence[Sequence[str]]]
) -> Iterator[Notice]:
    is_meant_for: dict[str, list[str]] = {}  # The titles of metrics, by the sets that have them.
    for metric, by_set in lacking.items():
        is_lacking, title = np.array(list(map(bool, by_set))), whole.measures(metric)[0].title
        if (whole.counted(metric) & is_lacking[sets.of_row]).any():
            if sets.weights is None:  # Otherwise the mean is undefined, and its reason says why.
                yield _undefined_notice(title, sets, by_set, len(whole.systems))
        elif is_lacking.any():  # A metric that is only meant for some of the sets is no surprise.
            having = listed(compress(sets.names, ~is_lacking), 3)
            is_meant_for.setdefault(having, []).append(title)
    if is_meant_for:
        told = (f"{joined(titles)} on {having}" for having, titles in is_meant_for.items())
        message = f"A score is over the sets that have its metric: {'; '.join(told)}."
        yield Notice("incomplete-sets", message)


def _undefined_notice(
    title: str, sets: Sets, lacking: Sequence[Sequence[str]], systems: int
) -> Notice:
    gaps = [
        name if len(without) == systems else f"{name} (for {listed(without, 3)})"
        for name, without in zip(sets.names, lacking, strict=True)
        if without
    ]
    outcome = f"Every system's mean is over the other {counted(len(lacking) - len(gaps), 'set')}"
    if len(gaps) == len(lacking):
        outcome = "No set has it for every system, so the means cannot be compared"
    return warning("incomplete-sets", f"There is no {title} on {listed(gaps)}. {outcome}.")
