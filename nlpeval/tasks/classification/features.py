"""What can make a labelled example hard."""

import re
from collections.abc import Iterable, Mapping, Sequence

from nlpeval.analysis.slices.phrasing import NOUN, PERCENT, for_names, for_numbers
from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.evaluation import Feature, Features
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.tasks.classification.variants import Variant
from nlpeval.tasks.common.features import counts, lengths, negation, numbers, overlap, syntax
from nlpeval.text.language import guess_language

GOLD_LABEL, PREDICTED_LABEL, CONFIDENCE = "label", "prediction", "confidence"
WRITTEN = "as written"  # A prediction, where some are more or less than a label.
CATEGORY = "category"
ExtraColumns = Mapping[str, Sequence[object]]
_BOOKKEEPING = re.compile(
    r"\w*id[x\d]?|old_index|\w+_parse|label\d|(start|end)\d|span\d_index|version|mark"
)
_CATEGORIES = ("lexical_semantics", "predicate_argument_structure", "logic", "knowledge")
_OVERLAP_PHRASES = for_numbers(
    "{rows} with {value} word overlap",
    low="{rows} with low word overlap ({value})",
    high="{rows} with high word overlap ({value})",
    zero="{rows} with no word overlap",
    unit=PERCENT,
)
_LABEL_PHRASES = for_names("{rows} labelled {value}") | for_numbers("{rows} rated {value}")


def feature_columns(variant: Variant, extras: ExtraColumns) -> ExtraColumns:
    """Return the columns that can be features: not the benchmarks' ids, parses and offsets."""
    return {
        name: cells
        for name, cells in extras.items()
        if not (variant.benchmarks and _BOOKKEEPING.fullmatch(plain_name(name)))
    }


def example_features(
    variant: Variant,
    *,
    texts: Mapping[str, Sequence[str]],
    inputs: Sequence[str],
    labels: Sequence[str | float],
    extras: ExtraColumns,
) -> Features:
    lang = guess_language(inputs)
    features = _diagnostic_categories(extras) | _of_the_label(variant, labels, len(texts))
    features["length"] = lengths(inputs, lang)
    if len(texts) > 1 and variant.overlap:
        first, second, *_ = texts.values()
        pairs = (sorted(pair, key=len) for pair in zip(first, second, strict=True))
        shared = [overlap(shorter, longer, lang) for shorter, longer in pairs]
        features["word overlap (%)"] = Feature(shared, phrases=_OVERLAP_PHRASES)
    features |= negation(inputs, lang)
    features["numbers"] = numbers(inputs, lang)
    features |= syntax(*texts.values(), lang=lang)
    return with_columns(features, extras, reserved=[CONFIDENCE])


def _of_the_label(
    variant: Variant, labels: Sequence[str | float], texts_a_row: int
) -> dict[str, Feature]:
    if variant.row == "question":
        right = [str(options).count("true") for options in labels]
        return {"right options": counts(right, "right option")}
    # A narrow range of gold scores lowers any correlation, so that is no finding.
    searchable = variant.kind != "number"
    phrases = _LABEL_PHRASES | ({NOUN: "pair"} if texts_a_row == 2 else {})
    label = Feature(
        labels, searchable=searchable, order=variant.labels, is_gold=True, phrases=phrases
    )
    return {GOLD_LABEL: label}


def category_columns(columns: Iterable[str]) -> list[str]:
    return [name for name in columns if plain_name(name) in _CATEGORIES]


def _diagnostic_categories(extras: ExtraColumns) -> dict[str, Feature]:
    """A row is in a coarse category if it has any fine tag in that category's column."""
    names = category_columns(extras)
    rows = zip(*(extras[name] for name in names), strict=True)
    tags = [tuple(name for name, cell in zip(names, row, strict=True) if cell) for row in rows]
    tested = {name: f"{{rows}} that test {plain_name(name).replace('_', ' ')}" for name in names}
    return {CATEGORY: Feature(tags, phrases=for_names(special=tested))} if names else {}
