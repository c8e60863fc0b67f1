"""Key phrases scored, and the entry for the registry."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nlpeval.analysis.slices.phrasing import for_numbers
from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.checks.outputs.suites import AnswerChecks
from nlpeval.core.evaluation import Evaluation, Feature, Features, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import notice_about, warning_about
from nlpeval.core.request import Request
from nlpeval.core.task import Sample
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.gold import gold_ids
from nlpeval.inputs.pipeline import read_dataset
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.tasks.common.features import counts, lengths
from nlpeval.tasks.common.pages import MS_MARCO
from nlpeval.tasks.keyphrases.cards import cards
from nlpeval.tasks.keyphrases.reading import (
    GOLD,
    PHRASES,
    PREDICTION,
    PREDICTIONS,
    SCHEMA,
    phrases_in,
)
from nlpeval.tasks.scoring_task import ScoringTask
from nlpeval.text.language import guess_language
from nlpeval.utils.arrays import Mask, f_score, ratio
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed

_DEPTHS = (3, 1, 5)  # The leaderboard ranks by F1@3.


def _evaluate(request: Request, cache: Cache) -> Evaluation:
    dataset = read_dataset(SCHEMA, request, cache)
    gold, texts, systems = phrases_in(dataset.table, PHRASES), dataset.texts("text"), []
    notices = list(dataset.notices)
    if bare := [name for name, page in zip(dataset.ids, gold, strict=True) if not page]:
        statement = "pages with no gold phrase do not count."
        notices.append(
            notice_about(dataset.table.name, "no-gold-phrases", statement, evidence=listed(bare, 3))
        )
    for system in dataset.systems:
        scored = [page[: max(_DEPTHS)] for page in phrases_in(system.table, PREDICTION)]
        if not any(set(page) & set(wanted) for page, wanted in zip(scored, gold, strict=True)):
            statement = (
                "no phrase matches a gold phrase. Give a list, or phrases with semicolons between "
                "them."
            )
            notices.append(warning_about(system.name, "no-phrase-matches", statement))
        check = partial(_flags, gold, texts, scored)
        measures = _measures(scored, gold)
        systems.append(
            System(name=system.name, measures=measures, outputs={"phrases": scored}, check=check)
        )
    return Evaluation(
        task="keyphrases",
        unit=SCHEMA.unit,
        ids=dataset.ids,
        inputs=texts,
        texts={"gold phrases": gold},
        long_texts={"text": texts} if any(texts) else {},
        describe=partial(_features, gold, dataset),
        extras=dataset.extras,
        systems=systems,
        notices=notices,
        readings=dataset.readings,
    )


def _measures(predicted: Sequence[list[str]], wanted: Sequence[list[str]]) -> dict[str, Measure]:
    sizes = np.array([len(phrases) for phrases in wanted])
    pages = list(zip(predicted, map(set, wanted), strict=True))
    hits = {k: np.array([len(gold.intersection(top[:k])) for top, gold in pages]) for k in _DEPTHS}
    precision = {k: hits[k] / k for k in _DEPTHS}  # By k, even with fewer predictions.
    recall = {k: ratio(hits[k], sizes, 0) for k in _DEPTHS}
    f1 = {k: f_score(precision[k], recall[k]) for k in _DEPTHS}
    return {
        f"{title.lower()}@{k}": mean_of(
            f"{title}@{k}", values[k], counts=sizes > 0, signature="scorer:openkp"
        )
        for title, values in {"F1": f1, "Precision": precision, "Recall": recall}.items()
        for k in _DEPTHS
    }


def _flags(
    gold: Sequence[list[str]], texts: Sequence[str], predicted: Sequence[list[str]]
) -> dict[str, Mask]:
    """Phrases were read in lower case, with single spaces."""
    pages = [" ".join(text.lower().split()) for text in texts]
    outputs = ["\n".join(phrases) for phrases in predicted]
    checks = AnswerChecks(gold, passages=pages)
    return checks.flags(outputs, blank=[not text for text in outputs])


def _features(gold: Sequence[list[str]], dataset: Dataset) -> Features:
    texts = dataset.texts("text")
    longest = [max((len(phrase.split()) for phrase in page), default=0) for page in gold]
    wording = for_numbers("{rows} whose longest gold phrase has {value}", unit="word")
    features = {
        "gold phrases": counts([len(page) for page in gold], "gold phrase"),
        "longest gold phrase": Feature(longest, phrases=wording),
        "length": lengths(texts, guess_language(texts)),
    }
    return with_columns(features, dataset.extras)


_SAMPLE = Sample(
    description=(
        "60 model-written and model-labelled pages, with phrases chosen by TF-IDF and by a real "
        "embedding model."
    ),
    files={
        GOLD.name: ["keyphrases/gold.jsonl"],
        PREDICTIONS.name: ["keyphrases/tfidf.jsonl", "keyphrases/minilm.jsonl"],
    },
)

KEYPHRASES = ScoringTask(
    name="keyphrases",
    title="Key phrases",
    help="Score key phrases by OpenKP's rules.",
    page=MS_MARCO,
    slots=[GOLD],
    system_slots=[PREDICTIONS],
    options=MARKUP_OPTIONS,
    roles=SCHEMA.role_names,
    samples=[_SAMPLE],
    gold_ids=partial(gold_ids, SCHEMA),
    evaluate=_evaluate,
    cards=cards,
)
