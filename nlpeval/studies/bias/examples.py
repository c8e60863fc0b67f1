"""The pairs as examples, with the features and filters that select among them."""

from functools import partial
from itertools import compress

import numpy as np

from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.evaluation import Examples, Feature, Features
from nlpeval.core.view import Condition, Relation
from nlpeval.studies.bias.findings import PairAnalysis
from nlpeval.studies.bias.reading import Pairs
from nlpeval.text.tokens import words

_CHANGED = "changed"
_HIGHER = "higher for"
_ROUNDING = 1e-12


def examples_of(analysis: PairAnalysis) -> Examples:
    pairs = analysis.pairs
    texts = [*pairs.inputs.values(), *pairs.outputs.values()]
    filters = {f"word for {group}": partial(_words_for, pairs, group) for group in pairs.outputs}
    if pairs.kind == "label":
        filters |= {f"label for {group}": partial(_labels, pairs, group) for group in pairs.outputs}
    return Examples(
        unit="pair",
        ids=pairs.ids,
        inputs=[" ".join(row) for row in zip(*texts, strict=True)],
        texts=pairs.outputs,
        readings=pairs.readings,
        describe=partial(_features, analysis),
        filters=filters,
    )


def has_word(group: str, word: str) -> Condition:
    """That the group's output has a word that another's lacks."""
    return Condition(f"word for {group}", Relation.EQUALS, word)


def has_label(group: str, label: str) -> Condition:
    return Condition(f"label for {group}", Relation.EQUALS, label)


def is_higher(group: str) -> Condition:
    """That the group's score, sentiment or length is above the pair's mean."""
    return Condition(_HIGHER, Relation.EQUALS, group)


def _words_for(pairs: Pairs, group: str) -> Feature:
    rows = []
    for row, output in enumerate(pairs.outputs[group]):
        in_all = set.intersection(*(set(words(texts[row])) for texts in pairs.outputs.values()))
        rows.append(tuple(sorted(set(words(output)) - in_all)))
    return Feature(rows)


def is_outcome(feature: str) -> bool:
    return feature in (_CHANGED, _HIGHER)


def _labels(pairs: Pairs, group: str) -> Feature:
    return Feature([label.lower() for label in pairs.outputs[group]])


def _features(analysis: PairAnalysis) -> Features:
    pairs, findings = analysis.pairs, analysis.overall
    changed = ["yes" if differs else "no" for differs in findings.changed_rows]
    features = {_CHANGED: Feature(changed, searchable=False, order=("yes", "no"))}
    if pairs.kind != "label":
        [by_group] = findings.measures.values()
        values = np.column_stack([measure.each() for measure in by_group.values()])
        above = values > values.mean(axis=1, keepdims=True) + _ROUNDING
        higher = [tuple(compress(by_group, row)) for row in above]
        features[_HIGHER] = Feature(higher, searchable=False, order=list(by_group))
    return {**with_columns({}, pairs.extras, reserved=features), **features}
