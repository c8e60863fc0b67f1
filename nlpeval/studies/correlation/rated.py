"""The rated outputs as examples, and each metric's scores on them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.checks.texts import check_texts
from nlpeval.core.evaluation import Examples, Feature, Features, cached_analysis
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError, Notice, SetOption
from nlpeval.core.request import Request
from nlpeval.inputs.tables.kinds import most
from nlpeval.inputs.tables.roles import SYSTEM
from nlpeval.metrics.answers.free_form import TEXT_ANSWER_METRICS
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.options import LANG, TEXT_METRICS, TOKENIZE, make_corpus
from nlpeval.metrics.registry import METRICS, Spec, parse_spec
from nlpeval.metrics.tokenizer_checks import check_script
from nlpeval.studies.correlation.answer_metrics import ANSWER_SPECS
from nlpeval.studies.correlation.reading.ratings import Ratings
from nlpeval.text.tokens import words
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import figure, plural

RATING = "rating"  # The name of a feature.
VERDICT_OF = "{} verdict"  # The name of a filter, given `RATING` or a metric's key.
VERDICTS = ("right", "wrong")
_SHORT_ANSWER = 5  # Words.


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RatedRows(Examples):
    """Examples that are rated outputs.

    Attributes:
        ratings: The table as it was read.
        corpus: Its texts. It caches each metric's scores.
        human: The ratings as a measure.
        columns: The user's numeric columns as measures, by the columns' names.
        seed: The seed of the bootstrap.
        clusters: The number of each row's document, if whole documents are resampled.
        scope: If there are too few documents to resample, a note that the confidence intervals
            hold only for these documents.
        specs: The metrics that are computed from the texts, by key.
        measures: Their scores, followed by the user's columns, by key.
    """

    ratings: Ratings
    corpus: Corpus
    human: Measure
    columns: Mapping[str, Measure]
    seed: int = 0
    clusters: Ints | None = None
    scope: str | None = None
    specs: Mapping[str, Spec] = field(default_factory=dict)
    measures: Mapping[str, Measure] = field(default_factory=dict)

    @property
    def titles(self) -> dict[str, str]:
        """The title of each of the `measures`, with its threshold if it has one."""
        return {key: self.as_rated(measure).title for key, measure in self.measures.items()}

    @property
    def resampled(self) -> str:
        """What the bootstrap resamples, in the plural."""
        return plural(self.documents.unit if self.documents else "segment")

    @property
    def raters(self) -> str:
        """What a headline calls the ratings."""
        return "the model-labelled ratings" if self.ratings.are_model_labelled else "people"

    def as_rated(self, measure: Measure) -> Measure:
        """Convert scores to right or wrong if the ratings are of that kind, or else return them."""
        if not self.ratings.are_verdicts:
            return measure
        return self.cache.get((VERDICTS, measure, self.human), partial(self._verdicts, measure))

    def _verdicts(self, measure: Measure) -> Measure:
        """Turn a metric's scores into right-or-wrong verdicts, using a threshold.

        The threshold is set so that the metric accepts as many outputs as the raters did. It is
        not tuned for agreement with the raters, because that would overfit.
        """
        if set(scores := measure.each()) <= {0, measure.ceiling or 1}:
            return mean_of(measure.title, (scores > 0) == measure.higher_is_better)
        merits, counts = np.unique(measure.sign * scores, return_counts=True)
        excess = counts[::-1].cumsum()[::-1] - np.count_nonzero(self.as_rated(self.human).each())
        lowest = min(1, len(merits) - 1)  # The lowest score is wrong, unless it is the only one.
        least = merits[lowest + abs(excess[lowest:]).argmin()]
        rule = f"{'≥' if measure.sign > 0 else '≤'} {figure(measure.sign * least, measure.digits)}"
        return mean_of(f"{measure.title} {rule}", measure.sign * scores >= least)

    def all_filters(self) -> Mapping[str, Callable[[], Feature]]:
        def verdicts(measure: Measure) -> Feature:
            return Feature(np.where(self.as_rated(measure).each(), *VERDICTS).tolist())

        measures = {**self.measures, RATING: self.human} if self.ratings.are_verdicts else {}
        return {VERDICT_OF.format(key): partial(verdicts, each) for key, each in measures.items()}

    def scored(self, metrics: Sequence[str]) -> "RatedRows":
        """Return these rows with each metric's scores, computed or taken from a column."""
        columns = {name.lower(): measure for name, measure in self.columns.items()}

        def is_computed(name: str) -> bool:
            # A column named after a neural metric is there so that the model need not be run.
            return name not in columns or (name in METRICS and not METRICS[name].neural)

        if not metrics and not columns:
            metrics = default_metrics(self.ratings)
        names = [name for name in metrics if is_computed(name.lower())]
        parsed = [ANSWER_SPECS.get(name.lower()) or parse_spec(name) for name in names]
        if parsed and not any(self.ratings.references):
            problem = f"{parsed[0].title} needs references. Give a column or a file of them."
            raise InputError(problem, SetOption("references"))
        specs = {spec.key: spec for spec in parsed}
        measures = {key: spec.measure(self.corpus)[0] for key, spec in specs.items()}
        measures |= {f"{key} (column)" if key in specs else key: columns[key] for key in columns}
        return replace(self, specs=specs, measures=measures)


def default_metrics(ratings: Ratings) -> Sequence[str]:
    """Return answer metrics if short answers are rated right or wrong, or else text metrics."""
    if not any(ratings.references):
        return ()
    are_short = most(lambda texts: len(words(texts[0])) <= _SHORT_ANSWER, ratings.references)
    return [*TEXT_ANSWER_METRICS] if ratings.are_verdicts and are_short else TEXT_METRICS.default


@cached_analysis
def text_notices(rated: RatedRows) -> list[Notice]:
    """Return the notices about the texts themselves, such as an unsuitable tokenizer."""
    return [*check_texts(rated.corpus, ["The table"]), *check_script(rated.corpus)]


def rated_rows(ratings: Ratings, request: Request, lower_is_better: Collection[str]) -> RatedRows:
    """Turn the ratings into examples. `lower_is_better` names numeric columns."""

    def column(name: str, title: str, values: Sequence[float]) -> Measure:
        mean = partial(mean_of, scale=1, is_bounded=False, signature="a column of the table")
        return mean(title, values, higher_is_better=name not in lower_is_better)

    def features() -> Features:
        own = {"output length": Feature([len(words(text)) for text in ratings.candidates])}
        own[RATING] = Feature(ratings.human, searchable=False)
        others = with_columns(own, ratings.extras, reserved=[SYSTEM.name])
        return {SYSTEM.name: Feature(ratings.systems), **others}

    texts, references = ratings.candidates, ratings.references
    tokenize, lang = request.get(TOKENIZE), request.get(LANG)
    corpus = make_corpus([texts], references, sources=ratings.sources, tokenize=tokenize, lang=lang)
    gold = {"references": references} if any(references) else {}
    return RatedRows(
        unit="row",
        ids=ratings.segments,
        inputs=texts,
        texts={**gold, "candidate": texts, "rating": ratings.human},
        readings=ratings.readings,
        describe=features,
        ratings=ratings,
        corpus=corpus,
        human=column(ratings.human_column, "ratings", ratings.human),
        columns={
            name: column(name, f"{name} (column)" if name.lower() in METRICS else name, values)
            for name, values in ratings.own_metrics.items()
        },
    )
