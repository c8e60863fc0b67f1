"""The public functions. `docs/api.md` has examples.

Data is a path, a list, a dict or a DataFrame. Several systems are a list of paths, or a dict from
name to data, and the first is the baseline. All of them raise `InputError` for bad input.
"""

import os
from collections.abc import Mapping, Sequence
from typing import cast

from nlpeval.core.files import Data, File
from nlpeval.core.options import ColumnChoices
from nlpeval.metrics.bleu.explanation import BleuExplanation
from nlpeval.metrics.explaining import explain_bleu_candidates, explain_text
from nlpeval.metrics.options import TEXT_METRICS, sentence_corpus, sentences
from nlpeval.metrics.registry import parse_spec, spell
from nlpeval.reporting.results.explanation import WorkedScore
from nlpeval.reporting.results.result import AnyResult
from nlpeval.reporting.results.scores import Scores
from nlpeval.studies.bias.result import BiasTest
from nlpeval.studies.bias.task import BIAS
from nlpeval.studies.correlation.result import Correlations
from nlpeval.studies.correlation.task import CORRELATION
from nlpeval.studies.stress.result import StressTest
from nlpeval.studies.stress.task import STRESS
from nlpeval.tasks import registry
from nlpeval.tasks.arguments import run_with
from nlpeval.tasks.classification.task import CLASSIFY, GLUE
from nlpeval.tasks.generation.arguments import by_segment
from nlpeval.tasks.generation.functions import Metrics, run_with_functions
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.tasks.keyphrases.task import KEYPHRASES
from nlpeval.tasks.qna.task import QNA
from nlpeval.tasks.ranking.arguments import DEFAULT_METRICS
from nlpeval.tasks.ranking.task import RANKING
from nlpeval.tasks.scored.task import COMPARE
from nlpeval.tasks.squad.task import SQUAD

LabelOrder = Sequence[str] | Mapping[str, Sequence[str]]


def explain(
    *,
    candidate: str,
    references: str | Sequence[str],
    metric: str = "bleu",
    source: str | None = None,
    others: str | Sequence[str] | None = None,
    tokenize: str | None = None,
    lang: str | None = None,
) -> WorkedScore:
    """Work out one text's score.

    Args:
        candidate: The text to score.
        references: One reference, or several.
        metric: A text metric, with any settings after colons, as in `"chrf:beta=1"`. Or SQuAD's
            `"exact"` or `"f1"`, for which a blank reference means that there is no answer.
        source: The source text, for a metric that needs it.
        others: The references of other segments, among which CIDEr-D weighs an n-gram's rarity;
            by default seven English sentences, which the result lists.
        tokenize: `13a`, `intl`, `zh`, `char`, `none`, `ja-mecab` or `ko-mecab`; by default
            it is chosen by script.
        lang: The language's code, such as `"de"`; by default it is guessed.

    Returns:
        The `value`, a `summary`, the `steps` of the arithmetic, and marked texts and tables as
        `evidence`. A notebook draws it, and `print` gives it as text.

    >>> explain(candidate="the road is wet", references="the wet road", metric="ter").summary
    'TER is 66.67. Turning the candidate into the reference takes 1 shift and 1 deletion.'
    """
    explanation = explain_text(
        candidate,
        sentences(references),
        metric,
        source=source,
        others=None if others is None else sentences(others),
        tokenize=tokenize,
        lang=lang,
    )
    return WorkedScore(**vars(explanation))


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
    """Take one sentence's BLEU apart, under sacrebleu's defaults for sentences.

    Args:
        candidate: The text to score.
        references: One reference, or several.
        order: The longest n-grams, from 1 to 9.
        smooth: What stands in for a precision of 0: `exp`, `floor`, `add-k` or `none`.
        effective: Whether to leave out the orders that the candidate is too short for.
        tokenize: `13a`, `intl`, `zh`, `char`, `none`, `ja-mecab` or `ko-mecab`; `auto` chooses
            by script.
        lowercase: Whether to ignore case.

    Returns:
        The score, each order's matches, the brevity penalty, and what became of each n-gram.

    >>> bleu = explain_bleu(candidate="A car on the road", references="A gray car on the road")
    >>> round(bleu.score, 2), [order.matches for order in bleu.orders]
    (57.89, [5, 3, 2, 1])
    """
    settings = {
        "order": order,
        "smooth": smooth,
        "effective": effective,
        "tokenize": tokenize,
        "lowercase": lowercase,
    }
    corpus = sentence_corpus([candidate], sentences(references))
    return explain_bleu_candidates(corpus, parse_spec(spell("bleu", settings)))[0]


def score(
    *,
    candidates: Data,
    references: Data | None = None,
    metrics: Metrics = TEXT_METRICS.default,
    scores: Mapping[str, Data] | None = None,
    source: Data | None = None,
    tokenize: str | None = None,
    lang: str | None = None,
    columns: ColumnChoices | Mapping[str, ColumnChoices] | None = None,
    keep_markup: bool = False,
    strip_markup: bool = False,
    keep_unreferenced: bool = False,
    metadata: Data | None = None,
    by: str | None = None,
    cluster: str | None = None,
    group_runs: bool = False,
    rename: Mapping[str, str] | None = None,
    without: str | Sequence[str] = (),
    test: str = "bootstrap",
    accept: str | Sequence[str] = (),
    seed: int = 0,
) -> Scores:
    """Score generated text against references.

    Args:
        candidates: A text for each segment, of one system or of several. Without `references`,
            a table that holds both.
        references: For each segment, a string or a list of strings; or a file for each reference.
        metrics: Names, each with any settings after colons, as in `"bleu:order=2"`. One may
            name a column of scores. It may also be a function of `candidate`, `reference` or
            `references`, and `source`, or a dict of such by name. Saving keeps its scores alone.
        scores: Another tool's score for each segment, by metric: numbers or a file for one
            system, a list of files, a dict by system, or one file of `comet-score`.
        source: The source texts, to show, to slice by, and for a metric that needs them.
        tokenize: `13a`, `intl`, `zh`, `char`, `none`, `ja-mecab` or `ko-mecab`; by default
            it is chosen by script.
        lang: The language's code, such as `"de"`; by default it is guessed.
        columns: The column that plays a role, as in `{"candidate": "my output"}`.
            A dict by name gives each system its own.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        keep_unreferenced: Whether to score segments whose references are all blank.
        metadata: More columns for the rows, by id or in order: a table, or a list of paths.
        by: The feature or column whose values are each a test set. A score is then their mean.
        cluster: The feature or column whose groups are resampled whole; by default the data's
            documents. `"none"` resamples each row.
        group_runs: Whether systems whose names differ only in a seed or run number are one.
        rename: New names for systems that share a table, by the names that it gives them.
        without: Systems of such a table to leave out.
        test: The paired test, `"bootstrap"` or `"randomisation"`.
        accept: The codes of questions about the data, to score it as it is; or `"all"`.
        seed: The seed of all that is random.

    Returns:
        Each system's score on each metric.

    >>> score(candidates=["please shut the door"], references=["stop"], metrics="ter").score().value
    400.0
    """
    return run_with_functions(
        GENERATION,
        candidates=candidates,
        references=by_segment(references, candidates),
        metrics=metrics,
        scores=scores,
        source=source,
        tokenize=tokenize,
        lang=lang,
        columns=columns,
        keep_markup=keep_markup,
        strip_markup=strip_markup,
        keep_unreferenced=keep_unreferenced,
        metadata=metadata,
        by=by,
        cluster=cluster,
        group_runs=group_runs,
        rename=rename,
        without=without,
        test=test,
        accept=accept,
        seed=seed,
    )


def squad(
    *,
    gold: Data,
    predictions: Data,
    no_answer_scores: Data | None = None,
    threshold: float | Mapping[str, float] | None = None,
    abstain: str | Mapping[str, str] | None = None,
    columns: ColumnChoices | Mapping[str, ColumnChoices] | None = None,
    keep_markup: bool = False,
    strip_markup: bool = False,
    metadata: Data | None = None,
    by: str | None = None,
    cluster: str | None = None,
    group_runs: bool = False,
    test: str = "bootstrap",
    accept: str | Sequence[str] = (),
    seed: int = 0,
) -> Scores:
    """Score answers on SQuAD 1.1 or 2.0, by the official rules.

    Args:
        gold: SQuAD's JSON, or Hugging Face rows.
        predictions: A map from id to answer, of one system or of several.
        no_answer_scores: A map from id to number. For several systems, a dict by their names, or
            files whose names start with theirs.
        threshold: A system abstains where its no-answer score is above this; by default 1.0. A
            dict by name gives each system its own.
        abstain: A prediction that means no answer, such as `"unanswerable"`; or a dict by name.
        columns: The column that plays a role, as in `{"prediction": "output"}`.
            A dict by name gives each system its own.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        metadata: More columns for the rows, by id or in order: a table, or a list of paths.
        by: The feature or column whose values are each a test set. A score is then their mean.
        cluster: The feature or column whose groups are resampled whole; by default the data's
            documents. `"none"` resamples each row.
        group_runs: Whether systems whose names differ only in a seed or run number are one.
        test: The paired test, `"bootstrap"` or `"randomisation"`.
        accept: The codes of questions about the data, to score it as it is; or `"all"`.
        seed: The seed of all that is random.

    Returns:
        Each system's `exact` and `f1`; on 2.0, also on the questions with and without an answer.
    """
    return run_with(
        SQUAD,
        gold=gold,
        predictions=predictions,
        no_answer_scores=no_answer_scores,
        threshold=threshold,
        abstain=abstain,
        columns=columns,
        keep_markup=keep_markup,
        strip_markup=strip_markup,
        metadata=metadata,
        by=by,
        cluster=cluster,
        group_runs=group_runs,
        test=test,
        accept=accept,
        seed=seed,
    )


def glue(
    task: str,
    *,
    gold: Data,
    predictions: Data | None = None,
    labels: LabelOrder | None = None,
    columns: ColumnChoices | Mapping[str, ColumnChoices] | None = None,
    keep_markup: bool = False,
    strip_markup: bool = False,
    metadata: Data | None = None,
    by: str | None = None,
    cluster: str | None = None,
    group_runs: bool = False,
    rename: Mapping[str, str] | None = None,
    without: str | Sequence[str] = (),
    test: str = "bootstrap",
    accept: str | Sequence[str] = (),
    seed: int = 0,
) -> Scores:
    """Score a GLUE or SuperGLUE task.

    Args:
        task: Its name, such as `"sst2"` or `"MNLI-mm"`. `"all"` takes folders or zips of tasks,
            and adds the official average.
        gold: The original file, Hugging Face rows, or a table.
        predictions: Labels, probabilities or logits, of one system or of several. Without them,
            the predictions are columns of `gold`.
        labels: What the predictions' 0, 1, 2 stand for; by default, what they do at Hugging Face.
            A dict by name gives each system its own order.
        columns: The column that plays a role, as in `{"label": "truth"}`.
            A dict by name gives each system its own.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        metadata: More columns for the rows, by id or in order: a table, or a list of paths.
        by: The feature or column whose values are each a test set. A score is then their mean.
        cluster: The feature or column whose groups are resampled whole; by default the data's
            documents. `"none"` resamples each row.
        group_runs: Whether systems whose names differ only in a seed or run number are one.
        rename: New names for systems that share a table, by the names that it gives them.
        without: Systems of such a table to leave out.
        test: The paired test, `"bootstrap"` or `"randomisation"`.
        accept: The codes of questions about the data, to score it as it is; or `"all"`.
        seed: The seed of all that is random.

    Returns:
        Each system's official scores.
    """
    result = run_with(
        registry.in_family(GLUE, task),
        gold=gold,
        predictions=predictions,
        labels=labels,
        columns=columns,
        keep_markup=keep_markup,
        strip_markup=strip_markup,
        metadata=metadata,
        by=by,
        cluster=cluster,
        group_runs=group_runs,
        rename=rename,
        without=without,
        test=test,
        accept=accept,
        seed=seed,
    )
    return cast(Scores, result)


def classify(
    *,
    gold: Data,
    predictions: Data | None = None,
    labels: LabelOrder | None = None,
    columns: ColumnChoices | Mapping[str, ColumnChoices] | None = None,
    keep_markup: bool = False,
    strip_markup: bool = False,
    metadata: Data | None = None,
    by: str | None = None,
    cluster: str | None = None,
    group_runs: bool = False,
    rename: Mapping[str, str] | None = None,
    without: str | Sequence[str] = (),
    test: str = "bootstrap",
    accept: str | Sequence[str] = (),
    seed: int = 0,
) -> Scores:
    """Score predictions of your own labels.

    Args:
        gold: The labels, or a table of them. Its other columns become features.
        predictions: Labels, probabilities or logits, of one system or of several. Without them,
            the predictions are columns of `gold`.
        labels: The classes, in the order of the predictions' 0, 1, 2. A dict by name gives each
            system its own order.
        columns: The column that plays a role, as in `{"label": "truth"}`.
            A dict by name gives each system its own.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        metadata: More columns for the rows, by id or in order: a table, or a list of paths.
        by: The feature or column whose values are each a test set. A score is then their mean.
        cluster: The feature or column whose groups are resampled whole; by default the data's
            documents. `"none"` resamples each row.
        group_runs: Whether systems whose names differ only in a seed or run number are one.
        rename: New names for systems that share a table, by the names that it gives them.
        without: Systems of such a table to leave out.
        test: The paired test, `"bootstrap"` or `"randomisation"`.
        accept: The codes of questions about the data, to score it as it is; or `"all"`.
        seed: The seed of all that is random.

    Returns:
        Each system's `accuracy`, `macro_f1` and `mcc`; with a positive class, also its `f1`.
    """
    return run_with(
        CLASSIFY,
        gold=gold,
        predictions=predictions,
        labels=labels,
        columns=columns,
        keep_markup=keep_markup,
        strip_markup=strip_markup,
        metadata=metadata,
        by=by,
        cluster=cluster,
        group_runs=group_runs,
        rename=rename,
        without=without,
        test=test,
        accept=accept,
        seed=seed,
    )


class _Default(int):
    """A keyword's usual value, which can be told from the same number given by the caller."""


_USUAL_LEVEL = _Default(1)


def rank(
    *,
    qrels: Data,
    runs: Data,
    metrics: str | Sequence[str] = DEFAULT_METRICS,
    relevance_level: int = _USUAL_LEVEL,
    queries: str | os.PathLike[str] | None = None,
    columns: ColumnChoices | Mapping[str, ColumnChoices] | None = None,
    metadata: Data | None = None,
    by: str | None = None,
    cluster: str | None = None,
    group_runs: bool = False,
    test: str = "bootstrap",
    accept: str | Sequence[str] = (),
    seed: int = 0,
) -> Scores:
    """Score passage rankings, by trec_eval's rules.

    Args:
        qrels: The judgements: a file, a table, or `{query: {document: grade}}`.
        runs: A file, a table, `{query: {document: score}}` or `{query: [documents in order]}`,
            of one system or of several.
        metrics: `mrr`, `ndcg`, `map`, `recall`, `precision`, `success` or `judged`, with `@k`.
            If the runs differ in depth, the default metrics stop at the shallowest run's depth.
        relevance_level: The lowest grade that counts as relevant. If you leave it out, it is 2
            for the passage qrels of TREC Deep Learning, and otherwise 1.
        queries: A file of id, tab and text, to slice by the queries' words.
        columns: The column that plays a role, as in `{"document": "docno"}`.
            A dict by name gives each system its own.
        metadata: More columns for the rows, by id or in order: a table, or a list of paths.
        by: The feature or column whose values are each a test set. A score is then their mean.
        cluster: The feature or column whose groups are resampled whole; by default the data's
            documents. `"none"` resamples each row.
        group_runs: Whether systems whose names differ only in a seed or run number are one.
        test: The paired test, `"bootstrap"` or `"randomisation"`.
        accept: The codes of questions about the data, to score it as it is; or `"all"`.
        seed: The seed of all that is random.

    Returns:
        Each system's mean over all judged queries, from 0 to 1.
    """
    return run_with(
        RANKING,
        qrels=qrels,
        runs=runs,
        metrics=None if metrics is DEFAULT_METRICS else metrics,
        relevance_level=None if relevance_level is _USUAL_LEVEL else relevance_level,
        queries=queries,
        columns=columns,
        metadata=metadata,
        by=by,
        cluster=cluster,
        group_runs=group_runs,
        test=test,
        accept=accept,
        seed=seed,
    )


def qna(
    *,
    references: Data,
    candidates: Data,
    well_formed: bool = False,
    columns: ColumnChoices | Mapping[str, ColumnChoices] | None = None,
    keep_markup: bool = False,
    strip_markup: bool = False,
    metadata: Data | None = None,
    by: str | None = None,
    cluster: str | None = None,
    group_runs: bool = False,
    test: str = "bootstrap",
    accept: str | Sequence[str] = (),
    seed: int = 0,
) -> Scores:
    """Score MS MARCO question answering, by the official rules.

    Args:
        references: Each query's id and answers, or a v1.1 or v2.1 data file.
        candidates: Each query's id and answer, of one system or of several.
        well_formed: Whether to score only the queries with well-formed answers, against those.
        columns: The column that plays a role, as in `{"prediction": "output"}`.
            A dict by name gives each system its own.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        metadata: More columns for the rows, by id or in order: a table, or a list of paths.
        by: The feature or column whose values are each a test set. A score is then their mean.
        cluster: The feature or column whose groups are resampled whole; by default the data's
            documents. `"none"` resamples each row.
        group_runs: Whether systems whose names differ only in a seed or run number are one.
        test: The paired test, `"bootstrap"` or `"randomisation"`.
        accept: The codes of questions about the data, to score it as it is; or `"all"`.
        seed: The seed of all that is random.

    Returns:
        Each system's `rougel`, `bleu1` to `bleu4`, and the `f1` of knowing when to answer.
    """
    return run_with(
        QNA,
        references=references,
        candidates=candidates,
        well_formed=well_formed,
        columns=columns,
        keep_markup=keep_markup,
        strip_markup=strip_markup,
        metadata=metadata,
        by=by,
        cluster=cluster,
        group_runs=group_runs,
        test=test,
        accept=accept,
        seed=seed,
    )


def keyphrases(
    *,
    gold: Data,
    predictions: Data,
    columns: ColumnChoices | Mapping[str, ColumnChoices] | None = None,
    keep_markup: bool = False,
    strip_markup: bool = False,
    metadata: Data | None = None,
    by: str | None = None,
    cluster: str | None = None,
    group_runs: bool = False,
    test: str = "bootstrap",
    accept: str | Sequence[str] = (),
    seed: int = 0,
) -> Scores:
    """Score key phrases, by OpenKP's rules.

    Args:
        gold: Each page's address and phrases.
        predictions: The same with the best phrase first, of one system or of several.
        columns: The column that plays a role, as in `{"keyphrases": "tags"}`.
            A dict by name gives each system its own.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        metadata: More columns for the rows, by id or in order: a table, or a list of paths.
        by: The feature or column whose values are each a test set. A score is then their mean.
        cluster: The feature or column whose groups are resampled whole; by default the data's
            documents. `"none"` resamples each row.
        group_runs: Whether systems whose names differ only in a seed or run number are one.
        test: The paired test, `"bootstrap"` or `"randomisation"`.
        accept: The codes of questions about the data, to score it as it is; or `"all"`.
        seed: The seed of all that is random.

    Returns:
        Each system's F1, precision and recall at 1, 3 and 5 phrases.
    """
    return run_with(
        KEYPHRASES,
        gold=gold,
        predictions=predictions,
        columns=columns,
        keep_markup=keep_markup,
        strip_markup=strip_markup,
        metadata=metadata,
        by=by,
        cluster=cluster,
        group_runs=group_runs,
        test=test,
        accept=accept,
        seed=seed,
    )


def correlate(
    table: Data,
    *,
    references: Data | None = None,
    metrics: str | Sequence[str] = TEXT_METRICS.default,
    tokenize: str | None = None,
    lang: str | None = None,
    columns: ColumnChoices | None = None,
    keep_markup: bool = False,
    strip_markup: bool = False,
    accept: str | Sequence[str] = (),
    seed: int = 0,
) -> Correlations:
    """See how well metrics track human scores.

    Args:
        table: A row for each system and segment, with its reference, candidate and score. Other
            numeric columns count as metrics.
        references: Each segment's references with its id, if the table has none.
        metrics: Names, each with any settings after colons, as in `"bleu:order=2"`.
        tokenize: `13a`, `intl`, `zh`, `char`, `none`, `ja-mecab` or `ko-mecab`; by default
            it is chosen by script.
        lang: The language's code, such as `"de"`; by default it is guessed.
        columns: The column that plays a role, as in `{"human": "adequacy"}`.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        accept: The codes of questions about the data, to score it as it is; or `"all"`.
        seed: The seed of the resampling.

    Returns:
        Each metric's correlations by segment and by system, and the tested leads between them.
    """
    return run_with(
        CORRELATION,
        table=table,
        references=references,
        metrics=metrics,
        tokenize=tokenize,
        lang=lang,
        columns=columns,
        keep_markup=keep_markup,
        strip_markup=strip_markup,
        accept=accept,
        seed=seed,
    )


def stress(
    texts: Data,
    *,
    metrics: str | Sequence[str] = TEXT_METRICS.default,
    tokenize: str | None = None,
    lang: str | None = None,
    columns: ColumnChoices | None = None,
    keep_markup: bool = False,
    strip_markup: bool = False,
    accept: str | Sequence[str] = (),
    seed: int = 0,
) -> StressTest:
    """See which changes to a text each metric misses.

    Args:
        texts: Sentences to perturb, a table of reference and candidate, or a challenge set of
            reference, good and bad. A list of paths is read as one.
        metrics: Names, each with any settings after colons, as in `"bleu:order=2"`.
        tokenize: `13a`, `intl`, `zh`, `char`, `none`, `ja-mecab` or `ko-mecab`; by default
            it is chosen by script.
        lang: The language's code, such as `"de"`; by default it is guessed.
        columns: The column that plays a role, as in `{"bad": "corrupted"}`.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        accept: The codes of questions about the data, to score it as it is; or `"all"`.
        seed: The seed of the perturbations.

    Returns:
        For each metric and kind of change, how often it is caught and what it costs.
    """
    return run_with(
        STRESS,
        texts=texts,
        metrics=metrics,
        tokenize=tokenize,
        lang=lang,
        columns=columns,
        keep_markup=keep_markup,
        strip_markup=strip_markup,
        accept=accept,
        seed=seed,
    )


def bias(
    table: Data,
    *,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    columns: ColumnChoices | None = None,
    keep_markup: bool = False,
    strip_markup: bool = False,
    accept: str | Sequence[str] = (),
    seed: int = 0,
) -> BiasTest:
    """Compare outputs for inputs that differ only in the group.

    Args:
        table: A row for each pair and group, with its output (text, a label or a score) and,
            if you have it, its input.
        ignore: More words that merely name a group.
        keep: Words to compare although they seem to name a group.
        columns: The column that plays a role, as in `{"group": "dialect"}`. Several for the
            pair or the group are used together.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        accept: The codes of questions about the data, to score it as it is; or `"all"`.
        seed: The seed of the tests.

    Returns:
        How often the output changes, the gaps between the groups, and the words that go with one.
    """
    return run_with(
        BIAS,
        table=table,
        ignore=ignore,
        keep=keep,
        columns=columns,
        keep_markup=keep_markup,
        strip_markup=strip_markup,
        accept=accept,
        seed=seed,
    )


def load(path: str | os.PathLike[str]) -> AnyResult:
    """Score a saved analysis again. It holds its data, so the original files need not be there.

    Args:
        path: A `.nlpeval` file, from a result's `save`, the command line or the dashboard.

    Returns:
        The result that its task's function gives, with the saved `view` and `annotations`.
    """
    from nlpeval.store.saved import archive  # Slow to import.

    return registry.result_of(archive.unpack(File.from_path(path), registry.TASKS))


def compare(
    logs: Data,
    *,
    metrics: str | Sequence[str] = (),
    columns: ColumnChoices | Mapping[str, ColumnChoices] | None = None,
    rename: Mapping[str, str] | None = None,
    without: Sequence[str] = (),
    keep_markup: bool = False,
    strip_markup: bool = False,
    metadata: Data | None = None,
    by: str | None = None,
    cluster: str | None = None,
    group_runs: bool = False,
    test: str = "bootstrap",
    accept: str | Sequence[str] = (),
    seed: int = 0,
) -> Scores:
    """Compare rows that are scored already.

    Args:
        logs: Files or folders of lm-evaluation-harness or Inspect, or tables with a score for
            each row. A dict names the systems; else they are named after their models.
        metrics: The logged metrics to keep, such as `"exact_match,strict-match"`; by default all.
        columns: The column of a table that plays a role, as in `{"score": "judge.points"}`.
            A dict by name gives each system its own.
        rename: New names for systems that share a folder or a table, by their old ones.
        without: Systems of a folder or a table to leave out.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        metadata: More columns for the rows, by id or in order: a table, or a list of paths.
        by: The feature or column whose values are each a test set; by default the subtask. A
            score is then their mean. `"none"` pools the rows.
        cluster: The feature or column whose groups are resampled whole; by default the data's
            documents. `"none"` resamples each row.
        group_runs: Whether systems whose names differ only in a seed or run number are one.
        test: The paired test, `"bootstrap"` or `"randomisation"`.
        accept: The codes of questions about the data, to score it as it is; or `"all"`.
        seed: The seed of all that is random.

    Returns:
        Each system's logged metrics on its own rows. Differences are on the rows that both have.
    """
    return run_with(
        COMPARE,
        logs=logs,
        metrics=metrics,
        columns=columns,
        rename=rename,
        without=without,
        keep_markup=keep_markup,
        strip_markup=strip_markup,
        metadata=metadata,
        by=by,
        cluster=cluster,
        group_runs=group_runs,
        test=test,
        accept=accept,
        seed=seed,
    )
