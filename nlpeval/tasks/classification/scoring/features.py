"""The features that classification examples can be sliced by."""

import re
from collections.abc import Mapping, Sequence

from nlpeval.analysis.slices.phrasing import NOUN, PERCENT, for_names, for_numbers
from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.evaluation import Feature, Features
from nlpeval.inputs.tables.cells import plain_name
from nlpeval.tasks.classification.roles import CATEGORY, CONFIDENCE, LABEL
from nlpeval.tasks.classification.variants import TaskVariant
from nlpeval.tasks.common.features import counts, lengths, negation, numbers, overlap, syntax
from nlpeval.text.language import guess_language

ExtraColumns = Mapping[str, Sequence[object]]
_BOOKKEEPING = r"\w*id[x\d]?|old_index|\w+_parse|label\d|(start|end)\d|span\d_index|version|mark"
_OVERLAP_PHRASES = for_numbers(
    "{rows} with {value} word overlap",
    low="{rows} with low word overlap ({value})",
    high="{rows} with high word overlap ({value})",
    zero="{rows} with no word overlap",
    unit=PERCENT,
)
_LABEL_PHRASES = for_names("{rows} labelled {value}") | for_numbers("{rows} rated {value}")


def feature_columns(variant: TaskVariant, extras: ExtraColumns) -> ExtraColumns:
    """Return the extra columns without a benchmark's ids, parses and offsets."""
    if not variant.benchmarks:
        return extras
    return {
        n: cells for n, cells in extras.items() if not re.fullmatch(_BOOKKEEPING, plain_name(n))
    }


def example_features(
    variant: TaskVariant,
    texts: Mapping[str, Sequence[str]],
    inputs: Sequence[str],
    labels: Sequence[str | float],
    extras: ExtraColumns,
) -> Features:
    """Return the features of the rows. `inputs` has each row's `texts` joined into one."""
    lang, features = guess_language(inputs), _diagnostic_categories(extras)
    if variant.row == "question":
        right = [str(options).count("true") for options in labels]
        features["right options"] = counts(right, "right option")
    else:
        features[LABEL.name] = Feature(
            labels,
            # A narrow range of gold scores lowers any correlation, so that would be no finding.
            searchable=variant.kind != "number",
            order=variant.labels,
            is_gold=True,
            phrases=_LABEL_PHRASES | ({NOUN: "pair"} if len(texts) == 2 else {}),
        )
    of = "" if len(texts) == 2 else "input"  # The rows of two texts are called pairs.
    features["length"] = lengths(inputs, lang, of and "inputs")
    if len(texts) > 1 and variant.overlap:
        first, second, *_ = texts.values()
        pairs = (sorted(pair, key=len) for pair in zip(first, second, strict=True))
        shared = [overlap(shorter, longer, lang) for shorter, longer in pairs]
        features["word overlap (%)"] = Feature(shared, phrases=_OVERLAP_PHRASES)
    features |= negation(inputs, lang, of)
    features["numbers"] = numbers(inputs, lang, of)
    features |= syntax(*texts.values(), lang=lang)
    return with_columns(features, extras, reserved=[CONFIDENCE.name])


def _diagnostic_categories(extras: ExtraColumns) -> dict[str, Feature]:
    """Return a feature that lists the coarse categories in which each row has a tag."""
    names = CATEGORY.among(list(extras))
    rows = zip(*(extras[name] for name in names), strict=True)
    tags = [tuple(name for name, cell in zip(names, row, strict=True) if cell) for row in rows]
    tested = {name: f"{{rows}} that test {plain_name(name).replace('_', ' ')}" for name in names}
    return {CATEGORY.name: Feature(tags, phrases=for_names(special=tested))} if names else {}
