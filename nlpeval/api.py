"""The public functions. Data is a path, a list, a dict or a DataFrame; `docs/api.md` has examples.

Several systems are a list of paths, or a dict from name to data. The first is the baseline.
`columns` names the column that plays a role, as in `{"candidate": "my output"}`.
"""

import os
from collections.abc import Sequence

from nlpeval.analysis.estimates import Method
from nlpeval.core.results import InputError
from nlpeval.formats.columns import Chosen
from nlpeval.formats.load import Data
from nlpeval.formats.source import Source
from nlpeval.formats.systems import by_system
from nlpeval.metrics.bleu_explained import BleuExplanation, explain
from nlpeval.metrics.registry import parse_spec, spell
from nlpeval.reporting.scores import Scores
from nlpeval.studies.bias.findings import analyse
from nlpeval.studies.bias.reading import read_pairs
from nlpeval.studies.bias.result import BiasTest
from nlpeval.studies.correlation.agreement import Study
from nlpeval.studies.correlation.reading import read_ratings
from nlpeval.studies.correlation.result import Correlations
from nlpeval.studies.stress.contrasts import Trial
from nlpeval.studies.stress.result import StressTest
from nlpeval.studies.stress.sensitivity import read_contrasts
from nlpeval.tasks.classification import average as glue_average
from nlpeval.tasks.classification import scoring as labelled
from nlpeval.tasks.classification.reading import OWN_TABLE, require_task
from nlpeval.tasks.generation import scoring as generation
from nlpeval.tasks.generation.reading import text_or_file
from nlpeval.tasks.keyphrases import scoring as phrases
from nlpeval.tasks.qna import scoring as answering
from nlpeval.tasks.ranking import scoring as ranking
from nlpeval.tasks.squad import scoring as reading


def explain_bleu(
    *,
    candidate: str,
    references: str | Sequence[str],
    order: int = 4,
    smooth: str = "exp",
    effective: bool = True,
    tokenize: str = "auto",
    lowercase: bool = False,
) -> BleuExplanation:
    """One sentence's BLEU with its parts, under sacrebleu's defaults for sentences.

    >>> found = explain_bleu(candidate="A car on the road", references="A gray car on the road")
    >>> round(found.score, 2), [order.matches for order in found.orders]
    (57.89, [5, 3, 2, 1])
    """
    settings = {
        "order": order,
        "smooth": smooth,
        "effective": effective,
        "tokenize": tokenize,
        "lowercase": lowercase,
    }
    corpus = generation.sentence_corpus(
        [candidate], [references] if isinstance(references, str) else references
    )
    return explain(corpus, parse_spec(spell("bleu", settings)))[0]


def score(
    *,
    candidates: Data,
    references: Data | None = None,
    metrics: str | Sequence[str] = generation.DEFAULT_METRICS,
    source: Data | None = None,
    tokenize: str | None = None,
    lang: str | None = None,
    columns: Chosen | None = None,
    test: str = "bootstrap",
    seed: int = 0,
) -> Scores:
    """Generated text against references: one entry a segment, a string or a list of strings.

    Without `references`, `candidates` is a table that holds both.

    >>> score(candidates=["please shut the door"], references=["stop"], metrics="ter").score().value
    400.0
    """
    loaded = generation.load(candidates, references, source, tokenize, lang, columns)
    return Scores(loaded.evaluate(metrics), Method(seed, test))


def squad(
    *,
    gold: Data,
    predictions: Data,
    no_answer_scores: Data | None = None,
    threshold: float | None = None,
    abstain: str | None = None,
    columns: Chosen | None = None,
    test: str = "bootstrap",
    seed: int = 0,
) -> Scores:
    """SQuAD 1.1 or 2.0. `abstain` is a prediction that stands for no answer."""
    loaded = reading.load(gold, predictions, no_answer_scores, abstain, columns)
    return Scores(loaded.evaluate(threshold), Method(seed, test))


def glue(
    task: str,
    *,
    gold: Data,
    predictions: Data | None = None,
    labels: Sequence[str] | None = None,
    columns: Chosen | None = None,
    test: str = "bootstrap",
    seed: int = 0,
) -> Scores:
    """A GLUE or SuperGLUE task, or `"all"` for folders or zips of them, with the official average.

    `labels` says what the predictions' integers stand for.
    """
    if task.lower() == "all":
        if labels or columns:
            raise InputError(
                "Labels and columns differ by task, so they cannot be set for all. Score that "
                "task alone, or write its labels as names."
            )
        return Scores(glue_average.evaluate_all(gold, predictions), Method(seed, test))
    return Scores(
        labelled.evaluate(require_task(task), gold, predictions, labels, columns),
        Method(seed, test),
    )


def classify(
    *,
    gold: Data,
    predictions: Data | None = None,
    labels: Sequence[str] | None = None,
    columns: Chosen | None = None,
    test: str = "bootstrap",
    seed: int = 0,
) -> Scores:
    """Your own labels. Without `predictions`, they are columns beside the gold labels."""
    return Scores(
        labelled.evaluate(OWN_TABLE, gold, predictions, labels, columns), Method(seed, test)
    )


def rank(
    *,
    qrels: Data,
    runs: Data,
    metrics: str | Sequence[str] = ranking.DEFAULT_MEASURES,
    relevance_level: int = 1,
    queries: str | os.PathLike[str] | None = None,
    test: str = "bootstrap",
    seed: int = 0,
) -> Scores:
    """Passage ranking. The file of `queries` adds slices by their words."""
    loaded = ranking.load(qrels, runs, None if queries is None else Source.from_path(queries))
    return Scores(loaded.evaluate(metrics, relevance_level), Method(seed, test))


def qna(
    *,
    references: Data,
    candidates: Data,
    well_formed: bool = False,
    columns: Chosen | None = None,
    test: str = "bootstrap",
    seed: int = 0,
) -> Scores:
    """MS MARCO question answering; with `well_formed`, against the well-formed answers."""
    return Scores(
        answering.evaluate(references, candidates, well_formed, columns), Method(seed, test)
    )


def keyphrases(
    *,
    gold: Data,
    predictions: Data,
    columns: Chosen | None = None,
    test: str = "bootstrap",
    seed: int = 0,
) -> Scores:
    """Key phrase extraction, by OpenKP's rules."""
    return Scores(phrases.evaluate(gold, predictions, columns), Method(seed, test))


def correlate(
    table: Data,
    *,
    metrics: str | Sequence[str] = generation.DEFAULT_METRICS,
    tokenize: str | None = None,
    lang: str | None = None,
    columns: Chosen | None = None,
    seed: int = 0,
) -> Correlations:
    """Metrics against human scores: a table of system, segment, reference, candidate and score."""
    study = Study(read_ratings(table, columns), tokenize, lang)
    return Correlations(study, study.measures(metrics), Method(seed).seed)


def stress(
    texts: Data,
    *,
    metrics: str | Sequence[str] = generation.DEFAULT_METRICS,
    tokenize: str | None = None,
    lang: str | None = None,
    columns: Chosen | None = None,
    seed: int = 0,
) -> StressTest:
    """Metrics on perturbations of your text, or on a challenge set of reference, good and bad."""
    contrasts, notices = read_contrasts(by_system(text_or_file(texts)), lang, seed, columns)
    return StressTest(Trial(contrasts, tokenize, lang), generation.parse_specs(metrics), notices)


def bias(
    table: Data, *, ignore: Sequence[str] = (), columns: Chosen | None = None, seed: int = 0
) -> BiasTest:
    """Outputs for inputs that differ only in the group: a table of pair, group and output.

    `ignore` lists more words that merely name a group.
    """
    pairs = read_pairs(table, columns)
    return BiasTest(
        pairs, analyse(pairs, [ignore] if isinstance(ignore, str) else ignore, Method(seed).seed)
    )
