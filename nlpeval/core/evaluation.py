"""What was found: the one type that every task ends in."""

import zlib
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Concatenate, ParamSpec, Self, TypeVar

import numpy as np

from nlpeval.core.annotations import TAG, Annotations
from nlpeval.core.checks import CHECKS
from nlpeval.core.measure import Measure, shared_rows
from nlpeval.core.notices import InputError, Notice, merge_notices
from nlpeval.core.reading import FileReading
from nlpeval.core.view import Condition, Relation
from nlpeval.utils.arrays import Floats, Ints, Mask
from nlpeval.utils.cache import Cache
from nlpeval.utils.progress import report_step
from nlpeval.utils.wording import listed, make_unique, quoted

Value = str | float | tuple[str, ...] | None
Cell = str | float | Sequence[str] | None
Columns = Mapping[str, Sequence[Cell]]  # Of the table of examples, by name.
OUTPUT_CHECK, _UNFLAGGED = "output check", "none"


@dataclass(frozen=True, eq=False)
class Feature:
    """Something about each row, by which the rows can be sliced."""

    values: Sequence[Value]  # A number, a name or tags; `None` where it does not apply.
    searchable: bool = True  # False if it follows from the outcome.
    order: Sequence[str] = ()  # Of the names, where they have a natural one.
    is_gold: bool = False  # The gold label: on one label alone, MCC and F1 mean little.
    # How its slices are said in the field's words; `analysis/slices/phrasing.py` has the keys.
    phrases: Mapping[str, str] = field(default_factory=dict)


Features = Mapping[str, Feature]


@dataclass(frozen=True, eq=False)
class Documents:
    """The groups that rows come in. Rows of one group are not independent."""

    unit: str  # What a group is: a passage, a document.
    names: Sequence[Hashable]  # Of each row's group.
    is_declared: bool = False  # The files ask for them to be resampled, however few they are.


@dataclass(frozen=True, eq=False, kw_only=True)
class Sets:
    """The test sets that the rows belong to. A score is the mean of the sets' scores.

    Attributes:
        feature: The column or feature whose values name the sets.
        names: The name of each set.
        of_row: Each row's set, as an index into `names`.
        weights: Each set's weight, if a benchmark defines the mean. Such a mean is computed as
            defined: it keeps tiny sets, and it is undefined if a set's score is.
        weighting: A sentence that describes the weights, for notes and captions.
        have_own_metrics: Whether each set's scores are also metrics of the evaluation, such as
            `cola/mcc`. A table of metrics then lists the sets already.
    """

    feature: str
    names: Sequence[str]
    of_row: Ints
    weights: Sequence[float] | None = None
    weighting: str = "Each set counts equally in the mean."
    have_own_metrics: bool = False

    def rows(self) -> dict[str, Ints]:
        return {name: np.flatnonzero(self.of_row == at) for at, name in enumerate(self.names)}

    def weight(self, name: str) -> float:
        return 1 if self.weights is None else self.weights[self.names.index(name)]

    def take(self, rows: Ints) -> Self:
        """Return the sets of these rows alone."""
        names, of_row = self.names_of(rows), np.unique(self.of_row[rows], return_inverse=True)[1]
        weights = None if self.weights is None else list(map(self.weight, names))
        return replace(self, names=names, of_row=of_row, weights=weights)

    def names_of(self, rows: Ints) -> list[str]:
        """Return the names of the sets that have any of these rows."""
        return [self.names[place] for place in np.unique(self.of_row[rows])]

    def weighted_by_size(self) -> Self:
        """Return the same sets, each weighted by its number of rows."""
        sizes = np.bincount(self.of_row).tolist()
        return replace(self, weights=sizes, weighting="The mean weights each set by its size.")

    def condition(self, name: str) -> Condition:
        return Condition(self.feature, Relation.EQUALS, name)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Examples:
    """Rows with their texts and features. The row is what is counted, sliced and resampled."""

    unit: str  # What a row is: a segment, a question.
    ids: Sequence[str]
    inputs: Sequence[str]  # The text whose words can define a slice.
    # What makes each row itself, if a file that is added later can change the inputs.
    identities: Sequence[str] = ()
    texts: Columns = field(default_factory=dict)
    long_texts: Columns = field(default_factory=dict)  # Passages: folded away, or shown last.
    # Features are found on first use, since a plain score needs none and must not wait for spaCy.
    describe: Callable[[], Features] | None = None
    # Features that only select rows, and are not offered for slicing.
    filters: Mapping[str, Callable[[], Feature]] = field(default_factory=dict)
    # The user's other columns, as they were read. `describe` makes features of them.
    extras: Mapping[str, Sequence[object]] = field(default_factory=dict)
    documents: Documents | None = None
    sets: Sets | None = None  # A task may declare default sets here. The user can choose others.
    readings: Sequence[FileReading] = ()  # The gold data's files first.
    # A view sets these two. Rows keep their numbers and their slices, and the cache is shared.
    kept: Ints | None = None  # The rows that analyses are about, if not all.
    tags: tuple[tuple[int, tuple[str, ...]], ...] = ()  # Each tagged row with its tags.
    cache: Cache = field(default_factory=lambda: Cache(256))

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def features(self) -> Features:
        def described() -> Features:
            report_step("Finding the examples' features")
            return self.describe() if self.describe else {}

        return self.cache.get("features", described)

    @property
    def keys(self) -> Sequence[str]:
        """What annotations are kept by. A checksum keeps them off other data with the same ids."""

        def each_key() -> Iterator[str]:
            for name, text in zip(
                make_unique(self.ids), self.identities or self.inputs, strict=True
            ):
                yield f"{name}#{zlib.crc32(text.encode(errors='replace')):08x}"

        return self.cache.get("keys", lambda: list(each_key()))

    @property
    def kept_count(self) -> int:
        return len(self if self.kept is None else self.kept)

    def kept_mask(self) -> Mask:
        if self.kept is None:
            return np.ones(len(self), bool)
        return np.bincount(self.kept, minlength=len(self)) > 0

    def kept_part(self, measure: Measure) -> Measure:
        return measure if self.kept is None else measure.take(self.kept)

    def within(self, rows: Ints | None) -> Self:
        return replace(self, kept=rows)

    def annotated(self, annotations: Annotations) -> Self:
        """With the tags as a feature. Those of examples that are not here are passed over."""
        if not annotations:
            return self
        row_of = self.cache.get("rows", lambda: {key: row for row, key in enumerate(self.keys)})
        here = {row_of[key]: each.tags for key, each in annotations.items() if key in row_of}
        return replace(self, tags=tuple(sorted(pair for pair in here.items() if pair[1])))

    def feature_names(self) -> list[str]:
        return list(dict.fromkeys([*self.features, *([TAG] if self.tags else [])]))

    def all_filters(self) -> Mapping[str, Callable[[], Feature]]:
        """Return the `filters`. A task's own evaluation may add some that depend on its systems."""
        return self.filters

    def _tag_feature(self) -> Feature:
        """A column of that name, as in an export that was given back, adds to them."""
        brought = self.features[TAG].values if TAG in self.features else [None] * len(self)
        values = [value if isinstance(value, tuple) else () for value in brought]
        for row, tags in self.tags:
            values[row] = tuple(dict.fromkeys([*values[row], *tags]))
        return Feature(values, searchable=False)

    def searched_columns(self) -> list[Sequence[Cell]]:
        return [self.ids, self.inputs, *self.texts.values()]

    def feature(self, name: str, system: str | None = None) -> Feature:
        """A feature or a filter. `system` says whose, if it describes an output."""
        if make_filter := self.all_filters().get(name):
            return self.cache.get(("filter", name), make_filter)
        if name == TAG and (self.tags or TAG not in self.features):
            return self._tag_feature()
        if name not in self.features:
            known = listed(self.feature_names(), 20)
            advice = f"Choose among {known}." if known else "These examples have none."
            raise InputError(f"There is no feature {quoted(name)}. {advice}")
        return self.features[name]


@dataclass(frozen=True, eq=False, kw_only=True)
class System:
    """What one system did on the rows.

    A task gives it either `measures`, if a row's statistics do not depend on the other rows, or
    `score`. In a result, it always has its `measures`.
    """

    name: str
    measures: Mapping[str, Measure] = field(default_factory=dict)
    # Scores the given rows as a test set of their own, with its own classes or tokenizer.
    score: Callable[[Ints], Mapping[str, Measure]] | None = None
    outputs: Columns
    describe: Callable[[], Features] = dict  # Features of its output; never searched.
    # Says how right one row is, under a metric that gives a row no score.
    row_measure: Measure | None = None
    confidence: Floats | None = None  # In its output on each row, on any scale.
    # For each output check that applies, by its code: the rows that it flags.
    check: Callable[[], Mapping[str, Mask]] = dict
    first_run: str | None = None  # In a group of runs, the name of the one whose outputs it shows.

    @property
    def read_as(self) -> str:
        """The name under which the task read its outputs, and keeps its own data about them."""
        return self.first_run or self.name

    def measures_on(self, rows: Ints) -> Mapping[str, Measure]:
        """Return its measures on these rows as a test set."""
        if self.score:
            return self.score(rows)
        return {metric: measure.take(rows) for metric, measure in self.measures.items()}

    def by_row(self, metric: str) -> Measure:
        """What says how well it did on one row: the metric, or else the task's stand-in."""
        measure = self.measures[metric]
        return measure if measure.scores_rows else self.row_measure or measure


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Evaluation(Examples):
    """Examples, and each system's statistics on them. A task may extend it with what it read."""

    task: str
    systems: Sequence[System]
    notices: Sequence[Notice] = ()

    @property
    def metrics(self) -> list[str]:
        """The keys that every system has."""
        first, *others = self.systems
        return [key for key in first.measures if all(key in other.measures for other in others)]

    @property
    def system_names(self) -> list[str]:
        return [system.name for system in self.systems]

    def system(self, name: str | None = None) -> System:
        """A system by name; by default the first."""
        for system in self.systems:
            if name in (None, system.name):
                return system
        known = listed(self.system_names, 20)
        raise InputError(f"There is no system {quoted(name)}. Choose among {known}.")

    def metric(self, name: str | None = None) -> str:
        """The key of a metric that every system has; by default the first."""
        key = self.metrics[0] if name is None else name.lower()
        if key not in self.metrics:
            known = listed(self.metrics, 20)
            raise InputError(f"There is no score {quoted(name)}. Choose among {known}.")
        return key

    def measures(self, metric: str | None = None) -> list[Measure]:
        """One metric, by default the first, for each system."""
        key = self.metric(metric)
        return [system.measures[key] for system in self.systems]

    def counted(self, metric: str | None = None) -> Mask:
        """The kept rows that a metric scores: those that are counted, searched and listed."""

        def by_any_system() -> Mask:
            return np.asarray(np.any([each.counted() for each in self.measures(metric)], axis=0))

        scored = self.cache.get(("counted", self.metric(metric)), by_any_system)
        return scored if self.kept is None else scored & self.kept_mask()

    def scored_rows(self, metric: str | None, *systems: System) -> Ints:
        """Return the kept rows that a metric scores and that none of these systems is missing."""
        measures = [system.measures[self.metric(metric)] for system in systems]
        return np.flatnonzero(self.counted(metric) & shared_rows(measures))

    def rows_in_score(self, measure: Measure) -> Ints:
        """Return the kept rows that a measure's score is computed from."""
        return np.flatnonzero(self.kept_mask())[self.kept_part(measure).in_score()]

    def clustered(self, measure: Measure, rows: Ints) -> Measure:
        """Another measure, of these rows alone, to be resampled as the systems' own are."""
        clusters = self.measures()[0].clusters
        return measure if clusters is None else measure.clustered(clusters[rows])

    def output_features(self, system: System) -> Features:
        def with_checks() -> Features:
            return {**system.describe(), **self._check_feature(system)}

        return self.cache.get(("output features", system.name), with_checks)

    def _check_feature(self, system: System) -> Features:
        if not any(mask.any() for mask in self.flagged(system).values()):
            return {}
        values = np.full(len(self), _UNFLAGGED, object)
        for code, mask in self.flagged(system).items():
            values[mask] = CHECKS[code].title
        order = [*(check.title for check in CHECKS.values()), _UNFLAGGED]
        return {OUTPUT_CHECK: Feature(values.tolist(), order=order)}

    def flagged_as(self, code: str, system: System) -> Condition:
        """The condition that selects the outputs that one check flags."""
        return replace(self.unflagged(system), value=CHECKS[code].title)

    def unflagged(self, system: System) -> Condition:
        owner = system.name if len(self.systems) > 1 else None
        return Condition(OUTPUT_CHECK, Relation.EQUALS, _UNFLAGGED, owner)

    def flagged(self, system: System) -> Mapping[str, Mask]:
        return self.cache.get(("output checks", system.name), system.check)

    def feature_names(self) -> list[str]:
        of_outputs = (name for system in self.systems for name in self.output_features(system))
        return list(dict.fromkeys([*super().feature_names(), *of_outputs]))

    def searched_columns(self) -> list[Sequence[Cell]]:
        outputs = (cells for system in self.systems for cells in system.outputs.values())
        return [*super().searched_columns(), *outputs]

    def is_about_output(self, feature: str) -> bool:
        """Then each system has its own rows in a slice, which cannot be paired."""
        return feature != TAG and feature not in self.features and feature in self.feature_names()

    def feature(self, name: str, system: str | None = None) -> Feature:
        if not self.is_about_output(name):
            return super().feature(name)
        # As when only another system has probabilities, or faults.
        absent = Feature([_UNFLAGGED if name == OUTPUT_CHECK else None] * len(self))
        return self.output_features(self.system(system)).get(name, absent)

    def all_notices(self) -> list[Notice]:
        measures = (measure for system in self.systems for measure in system.measures.values())
        of_measures = (notice for measure in measures for notice in measure.display.notices)
        return merge_notices([*self.notices, *of_measures])


Rows = TypeVar("Rows", bound=Examples)
P = ParamSpec("P")
T = TypeVar("T")


def cached_analysis(
    analyse: Callable[Concatenate[Rows, P], T],
) -> Callable[Concatenate[Rows, P], T]:
    """Keep a result with the examples that it is about, so that a page's rerun costs nothing."""

    @wraps(analyse)
    def recall(examples: Rows, /, *args: P.args, **kwargs: P.kwargs) -> T:
        kept = None if examples.kept is None else examples.kept.tobytes()
        tags = examples.tags if any(map(_is_about_tags, args)) else ()
        key = (analyse, kept, tags, args, tuple(kwargs.items()))
        return examples.cache.get(key, lambda: analyse(examples, *args, **kwargs))

    return recall


def cached_for_all_rows(
    analyse: Callable[Concatenate[Rows, P], T],
) -> Callable[Concatenate[Rows, P], T]:
    """As `cached_analysis`, for a result that is the same whichever rows are kept."""
    recall = cached_analysis(analyse)

    @wraps(analyse)
    def on_all_rows(examples: Rows, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return recall(examples.within(None), *args, **kwargs)

    return on_all_rows


def _is_about_tags(argument: object) -> bool:
    """Whether it is their feature's name or a selection on it. A new tag outdates nothing else."""
    if isinstance(argument, tuple):
        return any(isinstance(test, Condition) and test.feature == TAG for test in argument)
    return isinstance(argument, str) and argument == TAG
