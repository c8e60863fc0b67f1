"""Rated rows, with each metric's scores on them."""

from collections.abc import Collection, Sequence
from functools import partial

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.checks.texts import check_texts
from nlpeval.core.evaluation import Examples, Feature, Features
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import Notice, merge_notices
from nlpeval.metrics.options import make_corpus
from nlpeval.metrics.registry import METRICS, Spec, parse_specs
from nlpeval.metrics.tokenizer_checks import check_script
from nlpeval.studies.correlation.agreement import Agreements
from nlpeval.studies.correlation.reading import Ratings
from nlpeval.utils.arrays import Ints
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed

SYSTEM = "system"  # The feature.


class RatedRows:
    """Rated rows, on which each metric is scored once."""

    def __init__(
        self,
        ratings: Ratings,
        *,
        tokenize: str | None = None,
        lang: str | None = None,
        lower_is_better: Collection[str] = (),
    ) -> None:
        self.ratings = ratings
        self.corpus = make_corpus(
            [ratings.candidates],
            ratings.references,
            sources=ratings.sources,
            tokenize=tokenize,
            lang=lang,
        )
        self.examples = Examples(
            unit="row",
            ids=ratings.segments,
            inputs=ratings.candidates,
            texts={
                "references": ratings.references,
                "candidate": ratings.candidates,
                "rating": ratings.human,
            },
            readings=ratings.readings,
            describe=self._features,
        )
        as_given = partial(mean_of, scale=1, is_bounded=False, signature="a column of the table")
        self.people = as_given(
            "ratings", ratings.human, higher_is_better=ratings.human_column not in lower_is_better
        )
        self._cache, self._by_selection = Cache(), Cache(16)
        self.column_measures = {
            name: as_given(
                f"{name} (column)" if name.lower() in METRICS else name,
                values,
                higher_is_better=name not in lower_is_better,
            )
            for name, values in ratings.own_metrics.items()
        }

    def specs(self, metrics: Sequence[str]) -> list[Spec]:
        """Those of the chosen metrics that are scored here, and not read from a column."""
        columns = set(map(str.lower, self.column_measures))

        def is_ours(name: str) -> bool:
            # A column named after a neural metric is there so that the model need not be run.
            return name not in columns or (name in METRICS and not METRICS[name].neural)

        names = [name for name in metrics if is_ours(name.lower())]
        return parse_specs(names) if names or not columns else []

    def measures(self, specs: Sequence[Spec]) -> dict[str, Measure]:
        """These metrics, then the numeric columns that the user brought."""
        ours = {spec.key: spec.measure(self.corpus)[0] for spec in specs}
        columns = {name.lower(): measure for name, measure in self.column_measures.items()}
        return ours | {
            f"{key} (column)" if key in ours else key: measure for key, measure in columns.items()
        }

    def notices(self, measures: dict[str, Measure]) -> list[Notice]:
        notices = list(self.ratings.notices)
        notices += self._cache.get("text checks", lambda: check_texts(self.corpus, ["The table"]))
        notices += self._cache.get("script", lambda: check_script(self.corpus))
        notices += (notice for measure in measures.values() for notice in measure.display.notices)
        turned = [
            measure.title
            for measure in (self.people, *measures.values())
            if not measure.higher_is_better
        ]
        if turned:
            message = (
                f"Lower is better for {listed(turned)}, so it was negated: a positive correlation "
                "means agreement."
            )
            notices.append(Notice("negated", message))
        return merge_notices(notices)

    def agreements(self, rows: Ints) -> Agreements:
        return self._by_selection.get(
            rows.tobytes(), lambda: Agreements(self.ratings, self.people, rows)
        )

    def _features(self) -> Features:
        ratings = self.ratings
        rating = {"rating": Feature(ratings.human, searchable=False)}
        others = with_columns(rating, ratings.extras, reserved=[SYSTEM])
        return {SYSTEM: Feature(ratings.systems), **others}
