"""The counterfactual pairs as examples, with the features and filters that select among them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import compress

import pandas as pd

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.evaluation import Examples, Feature, Features, cached_analysis
from nlpeval.studies.bias.findings import BiasFindings, analyse, sentiment
from nlpeval.studies.bias.reading import Pairs
from nlpeval.text.tokens import words

CHANGED, HIGHER_FOR = "changed", "higher for"  # The names of two features.
WORD_FOR, LABEL_FOR = "word for {}", "label for {}"  # The names of each group's filters.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class PairRows(Examples):
    """Examples that are counterfactual pairs.

    Attributes:
        pairs: All the pairs, as they were read.
        overall: The findings on all of them.
        analyse: Runs the same analysis on other pairs.
    """

    pairs: Pairs
    overall: BiasFindings
    analyse: Callable[[Pairs], BiasFindings]


def pair_rows(pairs: Pairs, ignore: tuple[str, ...], keep: tuple[str, ...], seed: int) -> PairRows:
    """Analyse the pairs, and return them as examples."""
    analyse_pairs = partial(analyse, ignore=ignore, keep=keep, seed=seed, rate=cache(sentiment))
    overall = analyse_pairs(pairs)
    filters = {WORD_FOR.format(g): partial(_unshared_words, pairs, g) for g in pairs.outputs}
    if pairs.kind == "label":
        filters |= {LABEL_FOR.format(g): partial(_labels, pairs, g) for g in pairs.outputs}
    texts = zip(*pairs.inputs.values(), *pairs.outputs.values(), strict=True)
    return PairRows(
        unit="pair",
        ids=pairs.ids,
        inputs=list(map(" ".join, texts)),
        texts=pairs.outputs,
        readings=pairs.readings,
        describe=partial(_features, pairs, overall),
        filters=filters,
        pairs=pairs,
        overall=overall,
        analyse=analyse_pairs,
    )


@cached_analysis
def findings_on(rows: PairRows) -> BiasFindings:
    """Return the findings on the selected pairs.

    The whole analysis is repeated on these pairs, including the search for words that name a group.
    """
    return rows.overall if rows.kept is None else rows.analyse(rows.pairs.take(rows.kept.tolist()))


def _unshared_words(pairs: Pairs, group: str) -> Feature:
    """Return, for each pair, the words that are in this group's output but not in all outputs."""
    rows = []
    for row, output in enumerate(pairs.outputs[group]):
        own = set(words(output)) if group in pairs.compared(row) else set()
        in_all = own.intersection(*map(words, pairs.compared(row).values()))
        rows.append(tuple(sorted(own - in_all)))
    return Feature(rows)


def _labels(pairs: Pairs, group: str) -> Feature:
    return Feature([label.lower() for label in pairs.outputs[group]])


def _features(pairs: Pairs, findings: BiasFindings) -> Features:
    changed = ["yes" if differs else "no" for differs in findings.changed_rows]
    features = {CHANGED: Feature(changed, searchable=False, order=("yes", "no"))}
    if pairs.kind != "label":
        values = pd.DataFrame([mean.measure.each() for mean in findings.means])
        above = (values > values.mean() + _ROUNDING).to_numpy().T
        higher = [tuple(compress(pairs.outputs, row)) for row in above]
        features[HIGHER_FOR] = Feature(higher, searchable=False, order=list(pairs.outputs))
    return {**with_columns({}, pairs.extras, reserved=features), **features}
