"""Precision, recall and F1 over entities, and the scores if each type of error were fixed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from nlpeval.analysis.slices.phrasing import for_names, for_numbers
from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.errors import Repair
from nlpeval.core.evaluation import Evaluation, Feature, Features, System
from nlpeval.core.measure import Display, Interval, Measure
from nlpeval.core.notices import Notice, warning_about
from nlpeval.core.request import Request
from nlpeval.inputs.pipeline import read_dataset
from nlpeval.inputs.questions import question
from nlpeval.tasks.common.features import counts, flags
from nlpeval.tasks.entities.reading import (
    LABELS,
    PREDICTION,
    SCHEMA,
    TAGS,
    TOKENS,
    as_cell,
    tags_in,
    token_questions,
)
from nlpeval.tasks.entities.spans import (
    ERRORS,
    MISSED,
    SPURIOUS,
    EntitySpan,
    entities_in,
    errors_in,
)
from nlpeval.utils.arrays import Floats, Ints, ratio
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed, quoted

Sentences = Sequence[Sequence[EntitySpan]]  # The entities of each sentence.
Words = Sequence[Sequence[str]]  # The tokens or tags of each sentence.
ANY_TYPE = "gold or predicted type"
# Each metric divides the correct entities by a weighted sum of the predicted and the gold ones.
_METRICS = {"F1": (0.5, 0.5), "Precision": (1, 0), "Recall": (0, 1)}
_INTERVAL = Interval(unseen=np.array([[1.0, 1, 1, 1], [0, 1, 1, 1]]))


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class EntityEvaluation(Evaluation):
    """An evaluation with each sentence's tokens and entities. `predicted` is by system."""

    tokens: Words
    gold: Sentences
    predicted: Mapping[str, Sentences]


def evaluate(request: Request, cache: Cache) -> EntityEvaluation:
    """Read a request's files and score each system."""
    dataset, names = read_dataset(SCHEMA, request, cache), request.get(LABELS)
    table, notices = dataset.table, list(dataset.notices)
    gold_tags = tags_in(table, TAGS, names, table)
    gold, tokens = list(map(entities_in, gold_tags)), dataset.inputs.get(TOKENS.name)
    if not any(gold):
        raise table.error("it has no entities. If its tags are hidden, use the dev set.")
    if len(gold) > 1 and max(map(len, gold_tags)) == 1:
        statement = (
            "every sentence has only one tag. Give a row for each sentence, or a CoNLL file with "
            "no header and a blank line after each sentence."
        )
        notices.append(question(table.name, "one-tag-per-row", statement))
    systems, predicted = [], {}
    for system in dataset.systems:
        tags = tags_in(system.table, PREDICTION, names, table)
        predicted[system.name] = found = list(map(entities_in, tags))
        notices += [*token_questions(dataset, system), *_unknown_types(system.name, gold, found)]
        systems.append(_system(system.name, tokens or gold_tags, tags, gold, found))
    texts = {"tokens": list(map(as_cell, tokens))} if tokens else {}
    texts["gold tags"] = list(map(as_cell, gold_tags))
    return EntityEvaluation(
        task="entities",
        unit=SCHEMA.unit,
        ids=dataset.ids,
        inputs=texts.get("tokens") or [""] * len(gold),
        texts=texts,
        describe=lambda: with_columns(_features(tokens or gold_tags, gold), dataset.extras),
        extras=dataset.extras,
        systems=systems,
        notices=notices,
        readings=dataset.readings,
        tokens=tokens or gold_tags,
        gold=gold,
        predicted=predicted,
    )


def _system(name: str, tokens: Words, tags: Words, gold: Sentences, found: Sentences) -> System:
    def describe() -> Features:
        types = [types_in(each) for each in zip(gold, found, strict=True)]
        return {ANY_TYPE: Feature(types, searchable=False)}

    return System(
        name=name,
        measures=measures_of(entity_counts(gold, found)),
        outputs={"tags": list(map(as_cell, tags))},
        describe=describe,
        repairs=lambda metric: list(_repairs(tokens, gold, found)),
    )


def types_in(sentences: Sentences) -> tuple[str, ...]:
    """Return the types of the entities, in alphabetical order."""
    return tuple(sorted({entity.type for entities in sentences for entity in entities}))


def entity_counts(gold: Sentences, predicted: Sentences) -> Floats:
    """Return a row for each sentence: its correct, predicted and gold entity counts, and a 1.

    Summed over rows, the last column counts the sentences.
    """
    pairs = zip(predicted, gold, strict=True)
    return np.array([(len({*p} & {*g}), len(p), len(g), 1) for p, g in pairs], float)


def measures_of(stats: Floats, rows: Ints | slice = slice(None)) -> dict[str, Measure]:
    """Return each metric's measure on these rows of `entity_counts`."""
    measures = {}
    for title, weights in _METRICS.items():
        display, finish = Display(title, signature="scorer:conlleval"), partial(_score, weights)
        measure = Measure(display, stats[rows], finish, ceiling=100, interval=_INTERVAL)
        measures[title.lower()] = measure
    return measures


def _score(weights: tuple[float, float], totals: Floats) -> Floats:
    """Return a metric's value. 0/0 is 100 if there was no entity to find, and otherwise 0."""
    correct, predicted, gold, sentences = np.moveaxis(totals, -1, 0)
    divisor = weights[0] * predicted + weights[1] * gold
    share = np.where(divisor > 0, ratio(correct, divisor), gold == 0)
    return np.where(sentences > 0, 100 * share, np.nan)


def _repairs(tokens: Words, gold: Sentences, predicted: Sentences) -> Iterator[Repair]:
    """Yield each type of error, with its sentences and the scores once it is fixed.

    A fix removes the predicted entities that have the error, and adds the gold ones that have it.
    """
    removed, added = np.zeros((2, len(ERRORS), len(gold)))
    for row, (words, wanted, given) in enumerate(zip(tokens, gold, predicted, strict=True)):
        for error in errors_in(words, given, wanted, SPURIOUS).values():
            removed[ERRORS.index(error), row] += 1
        for error in errors_in(words, wanted, given, MISSED).values():
            added[ERRORS.index(error), row] += 1
    stats = entity_counts(gold, predicted)
    for error, wrong, right in zip(ERRORS, removed, added, strict=True):
        stats = stats.copy()
        stats[:, 0] += right
        stats[:, 1] += right - wrong
        yield Repair(error, wrong + right > 0, partial(measures_of, stats))


def _unknown_types(name: str, gold: Sentences, predicted: Sentences) -> Iterator[Notice]:
    """Warn about predicted entity types that are not in the gold data.

    If no predicted type is in the gold data, ask the user to confirm the files instead.
    """
    if unknown := sorted(set(types_in(predicted)).difference(types_in(gold))):
        statement = (
            "it predicts entity types that the gold data never has, and these count as errors. "
            "Check that both use the same names for the types."
        )
        report = question if len(unknown) == len(types_in(predicted)) else warning_about
        yield report(name, "unknown-types", statement, evidence=listed(map(quoted, unknown)))


def _features(tokens: Words, gold: Sentences) -> Features:
    """Return the features of the sentences.

    A sentence with no gold entity has no useful F1, so the features that describe entity types,
    counts and lengths give it no value.
    """
    longest = [max((each.end - each.start for each in row), default=None) for row in gold]
    in_lower_case = [
        any(words[each.start].islower() for each in row)
        for words, row in zip(tokens, gold, strict=True)
    ]
    return {
        "entity type": Feature(
            [types_in([row]) or None for row in gold],
            phrases=for_names("{rows} with a “{value}” entity"),
        ),
        "entities": Feature(
            [len(row) or None for row in gold],
            phrases=for_numbers("{rows} with {value}", unit="entity"),
        ),
        "longest entity": Feature(
            longest, phrases=for_numbers("{rows} whose longest entity has {value}", unit="token")
        ),
        "lower-case entity": flags(
            in_lower_case,
            yes="{rows} with a lower-case entity",
            no="{rows} with no lower-case entity",
        ),
        "length": counts(list(map(len, tokens)), "token"),
    }
