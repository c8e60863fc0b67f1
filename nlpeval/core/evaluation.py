"""The `Evaluation` that every task produces: its examples, and each system's statistics."""

import zlib
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Concatenate, ParamSpec, Self, TypeVar

import numpy as np

from nlpeval.core.annotations import TAG, Annotations
from nlpeval.core.checks import CHECKS
from nlpeval.core.errors import ERROR, NO_ERROR, Repair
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
    """One property of each row, such as its length, by which the rows can be sliced."""

    values: Sequence[Value]  # A number, a name or tags; `None` where it does not apply.
    searchable: bool = True  # Whether the search for weak slices may use it.
    order: Sequence[str] = ()  # The natural order of its values, if they have one.
    is_gold: bool = False  # Whether it is the gold label. MCC and F1 mean little on one label.
    # Templates that describe its slices. `analysis/slices/phrasing.py` lists the keys.
    phrases: Mapping[str, str] = field(default_factory=dict)


Features = Mapping[str, Feature]


@dataclass(frozen=True, eq=False)
class Documents:
    """Groups of related rows, such as the sentences of an article, that are resampled whole."""

    unit: str  # What a group is called, such as "passage" or "document".
    names: Sequence[Hashable]  # The name of each row's group.
    is_declared: bool = False  # Whether the files ask to resample them, even if they are few.


@dataclass(frozen=True, eq=False, kw_only=True)
class Sets:
    """The test sets that the rows belong to. A score is the mean of the sets' scores.

    Attributes:
        feature: The column or feature whose values name the sets.
        names: The name of each set.
        of_row: Each row's set, as an index into `names`.
        weights: Each set's weight, if a benchmark defines the mean. The mean then includes even
            tiny sets, and it is undefined if any set's score is undefined.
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
        """Return the row numbers of each test set, by name."""
        return {name: np.flatnonzero(self.of_row == at) for at, name in enumerate(self.names)}

    def weight(self, name: str) -> float:
        """Return a test set's weight in the mean."""
        return 1 if self.weights is None else self.weights[self.names.index(name)]

    def take(self, rows: Ints) -> Self:
        """Return the test sets restricted to these rows."""
        names, of_row = self.names_of(rows), np.unique(self.of_row[rows], return_inverse=True)[1]
        weights = None if self.weights is None else list(map(self.weight, names))
        return replace(self, names=names, of_row=of_row, weights=weights)

    def names_of(self, rows: Ints) -> list[str]:
        """Return the names of the sets that have any of these rows."""
        return [self.names[place] for place in np.unique(self.of_row[rows])]

    def condition(self, name: str) -> Condition:
        """Return the condition that selects one test set's rows."""
        return Condition(self.feature, Relation.EQUALS, name)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Examples:
    """The rows of a data set, with their texts and features.

    Attributes:
        unit: What a row is called, such as "segment" or "question".
        ids: Each row's id.
        inputs: Each row's input text. A slice can be defined by its words.
        identities: Texts to use instead of `inputs` in the keys under which tags and notes are
            stored. A task sets them if adding a file can change `inputs`.
        texts: The columns of the table of examples.
        long_texts: Long columns, such as passages, which are folded away or shown last.
        describe: Computes the features. It is called on first use, since it may load spaCy.
        filters: Features that can select rows, but are not offered for slicing.
        extras: The user's other columns, as they were read. `describe` turns them into features.
        documents: The groups of rows that are resampled whole, if any.
        sets: The test sets. A task may declare default sets, and the user can choose others.
        readings: How each file was read, the gold data first.
        kept: The rows that the current view selects, or `None` for all. Rows keep their numbers.
        tags: Each tagged row with its tags.
        cache: Results of analyses, shared by all views of these examples.
    """

    unit: str
    ids: Sequence[str]
    inputs: Sequence[str]
    identities: Sequence[str] = ()
    texts: Columns = field(default_factory=dict)
    long_texts: Columns = field(default_factory=dict)
    describe: Callable[[], Features] | None = None
    filters: Mapping[str, Callable[[], Feature]] = field(default_factory=dict)
    extras: Mapping[str, Sequence[object]] = field(default_factory=dict)
    documents: Documents | None = None
    sets: Sets | None = None
    readings: Sequence[FileReading] = ()
    kept: Ints | None = None
    tags: tuple[tuple[int, tuple[str, ...]], ...] = ()
    cache: Cache = field(default_factory=lambda: Cache(256))

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def features(self) -> Features:
        """The features of the inputs and the gold data, by name."""

        def described() -> Features:
            report_step("Finding the examples' features")
            return self.describe() if self.describe else {}

        return self.cache.get("features", described)

    @property
    def keys(self) -> Sequence[str]:
        """The key under which each row's tags and notes are stored.

        It includes a checksum of the text, so other data with the same ids does not get them.
        """

        def each_key() -> Iterator[str]:
            for name, text in zip(
                make_unique(self.ids), self.identities or self.inputs, strict=True
            ):
                yield f"{name}#{zlib.crc32(text.encode(errors='replace')):08x}"

        return self.cache.get("keys", lambda: list(each_key()))

    @property
    def kept_count(self) -> int:
        """The number of selected rows."""
        return len(self if self.kept is None else self.kept)

    def kept_mask(self) -> Mask:
        """Return a mask of the selected rows."""
        if self.kept is None:
            return np.ones(len(self), bool)
        return np.bincount(self.kept, minlength=len(self)) > 0

    def kept_part(self, measure: Measure) -> Measure:
        """Return a measure restricted to the selected rows."""
        return measure if self.kept is None else measure.take(self.kept)

    def within(self, rows: Ints | None) -> Self:
        """Return a copy in which these rows are selected. `None` selects all."""
        return replace(self, kept=rows)

    def annotated(self, annotations: Annotations) -> Self:
        """Return a copy with the user's tags. Tags of unknown examples are ignored."""
        if not annotations:
            return self
        row_of = self.cache.get("rows", lambda: {key: row for row, key in enumerate(self.keys)})
        here = {row_of[key]: each.tags for key, each in annotations.items() if key in row_of}
        return replace(self, tags=tuple(sorted(pair for pair in here.items() if pair[1])))

    def feature_names(self) -> list[str]:
        """Return the names of all features that the rows can be sliced by."""
        return list(dict.fromkeys([*self.features, *([TAG] if self.tags else [])]))

    def all_filters(self) -> Mapping[str, Callable[[], Feature]]:
        """Return the features that can select rows but are not offered for slicing.

        A subclass may add some that depend on its systems.
        """
        return self.filters

    def _tag_feature(self) -> Feature:
        """Return the user's tags, merged with any `tag` column from an exported file."""
        brought = self.features[TAG].values if TAG in self.features else [None] * len(self)
        values = [value if isinstance(value, tuple) else () for value in brought]
        for row, tags in self.tags:
            values[row] = tuple(dict.fromkeys([*values[row], *tags]))
        return Feature(values, searchable=False)

    def searched_columns(self) -> list[Sequence[Cell]]:
        """Return the columns that a text search looks in."""
        return [self.ids, self.inputs, *self.texts.values()]

    def feature(self, name: str, system: str | None = None) -> Feature:
        """Return a feature or a filter by name. For a feature of the outputs, use `system`'s."""
        if make_filter := self.all_filters().get(name):
            return self.cache.get(("filter", name), make_filter)
        if name == TAG and (self.tags or TAG not in self.features):
            return self._tag_feature()
        if name not in self.features:
            known = listed(self.feature_names(), 20)
            advice = f"Choose among {known}." if known else "These examples have no features."
            raise InputError(f"There is no feature {quoted(name)}. {advice}")
        return self.features[name]


@dataclass(frozen=True, eq=False, kw_only=True)
class System:
    """One system's outputs, and its statistics on each metric.

    A task sets `measures` if each row's statistics are independent of the other rows, and sets the
    function `score` otherwise. In a finished result, `measures` is always filled in.
    """

    name: str
    measures: Mapping[str, Measure] = field(default_factory=dict)
    # Scores the given rows as a test set of their own, with its own classes or tokenizer.
    score: Callable[[Ints], Mapping[str, Measure]] | None = None
    outputs: Columns
    describe: Callable[[], Features] = dict  # Computes the features of its outputs.
    # Scores single rows, for metrics such as MCC that cannot.
    row_measure: Measure | None = None
    confidence: Floats | None = None  # Its confidence in each output, on any scale.
    # For each output check that applies, by its code: the rows that it flags.
    check: Callable[[], Mapping[str, Mask]] = dict
    # From a metric's key to the repairs of its errors. There are none if it cannot score them.
    repairs: Callable[[str], Sequence[Repair]] = lambda metric: ()
    runs: Sequence["System"] = ()  # In a group of runs, each run. It shows the first one's outputs.

    @property
    def read_as(self) -> str:
        """The system's name in the input files. For a group of runs, the first run's name."""
        return self.runs[0].name if self.runs else self.name

    def measures_on(self, rows: Ints) -> Mapping[str, Measure]:
        """Return the system's measures on these rows, scored as a test set of their own."""
        if self.score:
            return self.score(rows)
        return {metric: measure.take(rows) for metric, measure in self.measures.items()}

    def by_row(self, metric: str) -> Measure:
        """Return a measure that gives each row its own score.

        This is the metric's own measure if possible. For a metric such as MCC, which cannot score a
        single row, it is the system's `row_measure`, such as accuracy.
        """
        measure = self.measures[metric]
        return measure if measure.scores_rows else self.row_measure or measure


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Evaluation(Examples):
    """Examples with each system's statistics on them. A task may add fields in a subclass."""

    task: str
    systems: Sequence[System]
    notices: Sequence[Notice] = ()

    @property
    def metrics(self) -> list[str]:
        """The keys of the metrics that every system has."""
        first, *others = self.systems
        return [key for key in first.measures if all(key in other.measures for other in others)]

    @property
    def system_names(self) -> list[str]:
        """The systems' names, in order."""
        return [system.name for system in self.systems]

    def system(self, name: str | None = None) -> System:
        """Return the system with this name, or the first system."""
        for system in self.systems:
            if name in (None, system.name):
                return system
        known = listed(self.system_names, 20)
        raise InputError(f"There is no system {quoted(name)}. Choose among {known}.")

    def metric(self, name: str | None = None) -> str:
        """Return the key of the metric with this name, or of the first metric."""
        key = self.metrics[0] if name is None else name.lower()
        if key not in self.metrics:
            known = listed(self.metrics, 20)
            raise InputError(f"There is no score {quoted(name)}. Choose among {known}.")
        return key

    def measures(self, metric: str | None = None) -> list[Measure]:
        """Return each system's measure for a metric, by default the first."""
        key = self.metric(metric)
        return [system.measures[key] for system in self.systems]

    def counted(self, metric: str | None = None) -> Mask:
        """Return a mask of the selected rows that the metric scores for any system."""

        def by_any_system() -> Mask:
            return np.asarray(np.any([each.counted() for each in self.measures(metric)], axis=0))

        scored = self.cache.get(("counted", self.metric(metric)), by_any_system)
        return scored if self.kept is None else scored & self.kept_mask()

    def scored_rows(self, metric: str | None, *systems: System) -> Ints:
        """Return the selected rows that the metric scores for every one of these systems."""
        measures = [system.measures[self.metric(metric)] for system in systems]
        return np.flatnonzero(self.counted(metric) & shared_rows(measures))

    def rows_in_score(self, measure: Measure) -> Ints:
        """Return the selected rows that a measure's score is computed from."""
        return np.flatnonzero(self.kept_mask())[self.kept_part(measure).in_score()]

    def clustered(self, measure: Measure, rows: Ints) -> Measure:
        """Return `measure`, set to resample the same groups of rows as the systems' scores do.

        The groups are usually documents. `rows` are the row numbers that `measure` covers.
        """
        clusters = self.measures()[0].clusters
        return measure if clusters is None else measure.clustered(clusters[rows])

    def output_features(self, system: System) -> Features:
        """Return the features of a system's outputs, including the output checks."""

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
        """Return the condition that selects the outputs that one check flags."""
        return replace(self.unflagged(system), value=CHECKS[code].title)

    def unflagged(self, system: System) -> Condition:
        """Return the condition that selects the outputs that no check flags."""
        return self._of_outputs(system, OUTPUT_CHECK, _UNFLAGGED)

    def having_error(self, name: str, system: System, metric: str) -> Condition:
        """Return the condition that selects the outputs with one type of error."""
        return self._of_outputs(system, self.error_feature(metric), name)

    def _of_outputs(self, system: System, feature: str, value: str) -> Condition:
        owner = system.name if len(self.systems) > 1 else None
        return Condition(feature, Relation.EQUALS, value, owner)

    def flagged(self, system: System) -> Mapping[str, Mask]:
        """Return a mask of the system's faulty outputs for each output check, by its code."""
        return self.cache.get(("output checks", system.name), system.check)

    def repairs(self, system: System, metric: str) -> Sequence[Repair]:
        """Return the errors in a system's outputs by type, in the order in which they are fixed."""
        return self.cache.get(("repairs", system.read_as, metric), lambda: system.repairs(metric))

    @property
    def error_features(self) -> dict[str, str]:
        """A map from the name of each error-type feature, such as `error (bleu)`, to its metric.

        Such a feature lists each row's types of error under one metric. The first metric's feature
        is also called plain `error`, unless the user has a column of that name.
        """
        metrics = self.metrics if self.systems else []
        plain = {ERROR: metrics[0]} if metrics and ERROR not in self.extras else {}
        return plain | {f"{ERROR} ({metric})": metric for metric in metrics}

    def error_feature(self, metric: str) -> str:
        """Return the name of the feature that holds each row's error types under a metric."""
        return next(name for name, key in self.error_features.items() if key == metric)

    def _error_types(self, system: System, metric: str) -> Feature:
        repairs = self.repairs(system, metric)
        of_rows: list[list[str]] = [[] for _ in self.ids]
        for repair in repairs:
            for row in np.flatnonzero(repair.rows).tolist():
                of_rows[row].append(repair.error.name)
        is_known = system.measures[metric].counted() & bool(repairs)
        values = [
            (tuple(names) or (NO_ERROR,)) if known else None
            for names, known in zip(of_rows, is_known.tolist(), strict=True)
        ]
        order = [*(repair.error.name for repair in repairs), NO_ERROR]
        return Feature(values, searchable=False, order=order)

    def feature_names(self) -> list[str]:
        of_outputs = (name for system in self.systems for name in self.output_features(system))
        return list(dict.fromkeys([*super().feature_names(), *of_outputs]))

    def searched_columns(self) -> list[Sequence[Cell]]:
        outputs = (cells for system in self.systems for cells in system.outputs.values())
        return [*super().searched_columns(), *outputs]

    def is_about_output(self, feature: str) -> bool:
        """Return whether a feature describes outputs, so that its slices differ by system."""
        if feature in self.error_features:
            return True
        return feature != TAG and feature not in self.features and feature in self.feature_names()

    def feature(self, name: str, system: str | None = None) -> Feature:
        if metric := self.error_features.get(name):
            owner = self.system(system)
            return self.cache.get((name, owner), lambda: self._error_types(owner, metric))
        if not self.is_about_output(name):
            return super().feature(name)
        # This system may lack the feature, as when only another one has probabilities.
        absent = Feature([_UNFLAGGED if name == OUTPUT_CHECK else None] * len(self))
        return self.output_features(self.system(system)).get(name, absent)

    def all_notices(self) -> list[Notice]:
        """Return the notices of the evaluation and of its measures, warnings first."""
        measures = (measure for system in self.systems for measure in system.measures.values())
        of_measures = (notice for measure in measures for notice in measure.display.notices)
        return merge_notices([*self.notices, *of_measures])


Rows = TypeVar("Rows", bound=Examples)
P = ParamSpec("P")
T = TypeVar("T")


def cached_analysis(
    analyse: Callable[Concatenate[Rows, P], T],
) -> Callable[Concatenate[Rows, P], T]:
    """Decorate a function of `Examples` so that its result is stored in the examples' cache.

    The cache key is the other arguments and the selected rows.
    """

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
    """Like `cached_analysis`, for a function that ignores which rows are selected."""
    recall = cached_analysis(analyse)

    @wraps(analyse)
    def on_all_rows(examples: Rows, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return recall(examples.within(None), *args, **kwargs)

    return on_all_rows


def _is_about_tags(argument: object) -> bool:
    """Return whether a cached function's argument refers to the user's tags.

    If it does, the cached result is out of date once a tag changes.
    """
    if isinstance(argument, tuple):
        return any(isinstance(test, Condition) and test.feature == TAG for test in argument)
    return isinstance(argument, str) and argument == TAG
