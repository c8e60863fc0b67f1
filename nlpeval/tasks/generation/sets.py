"""Features, output checks and notices for test sets that may differ in language."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from nlpeval.checks.outputs.suites import SegmentChecks
from nlpeval.core.evaluation import Feature, Features, Sets, System, Value
from nlpeval.core.notices import Notice, SetOption
from nlpeval.inputs.tables.roles import Role
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.tokenizer_checks import check_script, has_mixed_scripts
from nlpeval.tasks.common.derived import merged_flags, with_notices, with_user_columns
from nlpeval.tasks.common.sets import BY, MOST_SETS, sets_of
from nlpeval.tasks.generation.corpora import subcorpus
from nlpeval.tasks.generation.features import output_features, segment_features
from nlpeval.tasks.generation.scoring import GenerationEvaluation
from nlpeval.utils.arrays import Mask
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed, quoted

_LANGUAGE_COLUMN = Role("language", r"lp (lang(uage)?_?)?pair (tgt|target)_?lang(uage)?")
_SMALLEST_SET = 10  # A set with fewer rows is too small to reveal a mixture of scripts.


def describe_sets(evaluation: GenerationEvaluation) -> GenerationEvaluation:
    """Check the tokenizer, and compute features and output checks, in each test set's language."""
    if not evaluation.has_references:
        return evaluation
    if evaluation.sets is None:
        notices = check_script(evaluation.corpus, list(evaluation.specs.values()))
        return with_notices(evaluation, *notices)

    def features() -> Features:
        built_in = _features_by_set(evaluation, segment_features)
        return with_user_columns(described, built_in, evaluation.extras)

    def by_set(system: System) -> System:
        place = evaluation.place(system)
        describe = partial(_features_by_set, evaluation, partial(output_features, place))
        return replace(system, describe=describe, check=partial(_flags_by_set, evaluation, place))

    systems = list(map(by_set, evaluation.systems))
    described = replace(evaluation, systems=systems, describe=features, cache=Cache(256))
    return with_notices(described, *_tokenizer_notices(evaluation, evaluation.sets))


def _features_by_set(
    evaluation: GenerationEvaluation, describe: Callable[[Corpus], Features]
) -> Features:
    """Compute features on each test set and merge them. Rows get `None` if their set lacks one."""
    features: dict[str, Feature] = {}
    values: dict[str, list[Value]] = defaultdict(lambda: [None] * len(evaluation))
    for rows, corpus in evaluation.set_corpora():
        for name, feature in describe(corpus).items():
            features.setdefault(name, replace(feature, values=values[name]))
            for row, value in zip(rows.tolist(), feature.values, strict=True):
                values[name][row] = value
    return features


def _flags_by_set(evaluation: GenerationEvaluation, system: int) -> dict[str, Mask]:
    """Run the output checks on each test set and merge their results."""
    parts = []
    for rows, corpus in evaluation.set_corpora():
        make_checks = partial(SegmentChecks, corpus.references, corpus.sources)
        checks = corpus.cache.get("checks", make_checks)
        parts.append((rows, checks.flags(corpus.candidates[system])))
    return merged_flags(len(evaluation), parts)


def _tokenizer_notices(evaluation: GenerationEvaluation, sets: Sets) -> Iterator[Notice]:
    """Yield each notice about the tokenizer once, naming the test sets that it applies to."""
    chosen, specs = evaluation.corpus.tokenize, list(evaluation.specs.values())
    replaced = Notice(
        "tokenizer",
        f"The tokenizer {chosen} is for another language, so the default, 13a, was used instead.",
    )
    affected: dict[Notice, list[str]] = defaultdict(list)
    for name, (_, corpus) in zip(sets.names, evaluation.set_corpora(), strict=True):
        for notice in check_script(corpus, specs):
            affected[notice].append(name)
        if corpus.tokenize != chosen:
            affected[replaced].append(name)
    for notice, names in affected.items():
        yield replace(notice, message=f"In {listed(names)}: {notice.message}")


def offer_sets(evaluation: GenerationEvaluation) -> Sequence[Notice]:
    """Suggest a column whose values should be scored as separate test sets.

    A column qualifies if its name suggests a language pair, or if the references mix writing
    systems and each of the column's values has only one.
    """
    corpus, extras = evaluation.corpus, evaluation.extras
    named = _LANGUAGE_COLUMN.among(list(extras))
    columns = extras if extras and _mixes_scripts(corpus) else named
    options = [sets_of(column, extras[column]) for column in columns]
    most = min(MOST_SETS, len(evaluation) // _SMALLEST_SET)
    for sets in sorted(options, key=lambda sets: (sets.feature not in named, len(sets.names))):
        parts = (subcorpus(corpus, rows) for rows in sets.rows().values())
        if 1 < len(sets.names) <= most and not any(map(_mixes_scripts, parts)):
            message = (
                f"The values of {quoted(sets.feature)} ({listed(sets.names, 3)}) look like "
                "separate test sets, but were scored together. Score each with its own tokenizer."
            )
            return [Notice("sets", message, remedy=SetOption(BY.name, sets.feature))]
    return []


def _mixes_scripts(corpus: Corpus) -> bool:
    return has_mixed_scripts(["\n".join(texts) for texts in corpus.references])
