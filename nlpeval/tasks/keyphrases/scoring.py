"""OpenKP's precision, recall and F1 at several depths, with the pages' features and notices."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nlpeval.analysis.slices.phrasing import for_numbers
from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.checks.outputs.suites import AnswerChecks
from nlpeval.core.errors import Repair
from nlpeval.core.evaluation import Evaluation, Feature, Features, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import notice_about, warning_about
from nlpeval.core.request import Request
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.pipeline import read_dataset
from nlpeval.tasks.common.features import counts, lengths
from nlpeval.tasks.keyphrases.errors import Pages, phrase_repairs
from nlpeval.tasks.keyphrases.reading import PHRASES, PREDICTION, SCHEMA, phrases_in
from nlpeval.text.language import guess_language
from nlpeval.utils.arrays import Mask, f_score, ratio
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed

_DEPTHS = (3, 1, 5)  # The leaderboard ranks systems by F1@3, so that comes first.
# The name and the depth of each metric, by its key.
METRICS = {f"{n.lower()}@{k}": (n, k) for n in ("F1", "Precision", "Recall") for k in _DEPTHS}


def evaluate(request: Request, cache: Cache) -> Evaluation:
    """Read a request's files and score each system."""
    dataset = read_dataset(SCHEMA, request, cache)
    gold, texts = phrases_in(dataset.table, PHRASES), dataset.texts("text")
    systems, notices = [], list(dataset.notices)
    if ids := listed((name for name, page in zip(dataset.ids, gold, strict=True) if not page), 3):
        statement = "pages with no gold phrase are not scored."
        notices.append(notice_about(dataset.table.name, "no-gold-phrases", statement, evidence=ids))
    for system in dataset.systems:
        systems.append(_system(system.name, phrases_in(system.table, PREDICTION), gold, texts))
        if not systems[-1].measures["recall@5"].value():
            statement = "no phrase matches a gold phrase. Use lists, or separate phrases with “;”."
            notices.append(warning_about(system.name, "no-phrase-matches", statement))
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


def _system(name: str, predicted: Pages, gold: Pages, texts: Sequence[str]) -> System:
    def repairs(metric: str) -> list[Repair]:
        _, k = METRICS[metric]
        return phrase_repairs(
            predicted, gold, metric, k, lambda fixed: _measures(fixed, gold)[metric]
        )

    top = [page[: max(_DEPTHS)] for page in predicted]
    measures, check = _measures(top, gold), partial(_check_outputs, top, gold, texts)
    return System(
        name=name, measures=measures, outputs={"phrases": top}, check=check, repairs=repairs
    )


def _measures(predicted: Pages, gold: Pages) -> dict[str, Measure]:
    """Return each metric's mean over the pages. Precision divides by k, even with fewer phrases."""
    sizes = np.array([len(phrases) for phrases in gold])
    pages = list(zip(predicted, map(set, gold), strict=True))
    hits = {k: np.array([len(each.intersection(top[:k])) for top, each in pages]) for k in _DEPTHS}
    measures = {}
    for key, (name, k) in METRICS.items():
        precision, recall = hits[k] / k, ratio(hits[k], sizes, 0)
        values = {"F1": f_score(precision, recall), "Precision": precision, "Recall": recall}[name]
        measures[key] = mean_of(f"{name}@{k}", values, counts=sizes > 0, signature="scorer:openkp")
    return measures


def _check_outputs(predicted: Pages, gold: Pages, texts: Sequence[str]) -> dict[str, Mask]:
    """Run the output checks, with the pages in lower case like the phrases."""
    checks = AnswerChecks(gold, passages=[" ".join(text.lower().split()) for text in texts])
    outputs = ["\n".join(phrases) for phrases in predicted]
    return checks.flags(outputs, blank=[not text for text in outputs])


def _features(gold: Pages, dataset: Dataset) -> Features:
    texts = dataset.texts("text")
    longest = [max((len(phrase.split()) for phrase in page), default=0) for page in gold]
    wording = for_numbers("{rows} whose longest gold phrase has {value}", unit="word")
    features = {
        "gold phrases": counts([len(page) for page in gold], "gold phrase"),
        "longest gold phrase": Feature(longest, phrases=wording),
        "length": lengths(texts, guess_language(texts)),
    }
    return with_columns(features, dataset.extras)
