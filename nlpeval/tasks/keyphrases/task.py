"""Key phrases scored, and the entry for the registry."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nlpeval.analysis.phrasing import for_numbers
from nlpeval.analysis.user_columns import with_columns
from nlpeval.core.arrays import Mask, f_score, ratio
from nlpeval.core.evaluation import Evaluation, Feature, Features, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.options import COLUMNS, STRIP_MARKUP, Slot
from nlpeval.core.request import Cache, Request
from nlpeval.core.task import Sample
from nlpeval.formats.columns import role_names
from nlpeval.formats.outputs import system_table
from nlpeval.metrics.output_checks.suites import AnswerChecks
from nlpeval.tasks.features import counts, lengths
from nlpeval.tasks.keyphrases.cards import cards
from nlpeval.tasks.keyphrases.reading import (
    GOLD_ROLES,
    SYSTEM_ROLES,
    Pages,
    read_pages,
    read_predictions,
)
from nlpeval.tasks.pages import MS_MARCO
from nlpeval.tasks.scoring_task import ScoringTask
from nlpeval.text.language import guess_language

GOLD = Slot(name="gold", label="Gold phrases", help="JSON Lines of url and KeyPhrases.")
PREDICTIONS = Slot(
    name="predictions",
    label="Predictions",
    help="For each system, the same layout with the best phrase first.",
)
_DEPTHS = (3, 1, 5)  # The leaderboard ranks by F1@3.


def _read_gold(request: Request) -> Pages:
    return read_pages(request.file(GOLD), request.get(COLUMNS))


def _gold(request: Request, cache: Cache) -> Pages:
    return cache.call(_read_gold, request.gold(GOLD, COLUMNS))


def _evaluate(request: Request, cache: Cache) -> Evaluation:
    gold = _gold(request, cache)
    systems, notices = [], list(gold.rows.table.notices)
    readings = [gold.rows.with_id.reading(GOLD_ROLES, sum(map(bool, gold.phrases)))]
    for part in request.each_system(PREDICTIONS, COLUMNS):
        [system] = part.systems
        table = system_table(part, PREDICTIONS, SYSTEM_ROLES)
        predictions = read_predictions(gold, table, strip=request.get(STRIP_MARKUP))
        scored = [page[: max(_DEPTHS)] for page in predictions.phrases]
        measures = _measures(scored, gold.phrases)
        check = partial(_flags, gold, scored)
        systems.append(
            System(name=system.name, measures=measures, outputs={"phrases": scored}, check=check)
        )
        notices += predictions.notices
        readings.append(predictions.reading)
    return Evaluation(
        task="keyphrases",
        unit="page",
        ids=gold.rows.ids,
        inputs=gold.texts,
        texts={"gold phrases": gold.phrases},
        long_texts={"text": gold.texts} if any(gold.texts) else {},
        describe=partial(_features, gold),
        extras=gold.extras,
        systems=systems,
        notices=notices,
        readings=readings,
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


def _flags(gold: Pages, predicted: Sequence[list[str]]) -> dict[str, Mask]:
    """Phrases were read in lower case, with single spaces."""
    pages = [" ".join(text.lower().split()) for text in gold.texts]
    outputs = ["\n".join(phrases) for phrases in predicted]
    checks = AnswerChecks(gold.phrases, passages=pages)
    return checks.flags(outputs, blank=[not text for text in outputs])


def _features(gold: Pages) -> Features:
    longest = [max((len(phrase.split()) for phrase in page), default=0) for page in gold.phrases]
    wording = for_numbers("{rows} whose longest gold phrase has {value}", unit="word")
    features = {
        "gold phrases": counts([len(page) for page in gold.phrases], "gold phrase"),
        "longest gold phrase": Feature(longest, phrases=wording),
        "length": lengths(gold.texts, guess_language(gold.texts)),
    }
    return with_columns(features, gold.extras)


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
    options=[STRIP_MARKUP],
    roles=role_names([*GOLD_ROLES, *SYSTEM_ROLES]),
    samples=[_SAMPLE],
    gold_ids=lambda request, cache: _gold(request, cache).rows.ids,
    evaluate=_evaluate,
    cards=cards,
)
