"""The public functions. `docs/reference/api.md` has examples.

Data can be a path, a list, a dict or a DataFrame. Give several systems as a list of paths, or as a
dict from name to data. The first system is the baseline. Bad input raises an `InputError`.

A scoring function's parameters are named after its task's file arguments and options, so the
function passes them on as `locals()`.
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
from nlpeval.studies.stress.result import StressTest
from nlpeval.studies.stress.task import STRESS
from nlpeval.tasks import registry
from nlpeval.tasks.answers.task import ANSWERS
from nlpeval.tasks.arguments import run_with
from nlpeval.tasks.classification.task import CLASSIFY, GLUE
from nlpeval.tasks.correlation import CORRELATION
from nlpeval.tasks.entities.task import ENTITIES
from nlpeval.tasks.generation.arguments import by_segment
from nlpeval.tasks.generation.outside.functions import Metrics, run_with_functions
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.tasks.keyphrases.task import KEYPHRASES
from nlpeval.tasks.qna.task import QNA
from nlpeval.tasks.ranking.task import RANKING
from nlpeval.tasks.scored.task import COMPARE
from nlpeval.tasks.squad.task import SQUAD

Columns = ColumnChoices | Mapping[str, ColumnChoices]  # For all systems, or for each by name.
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
    """Score one text, and show how the score is calculated.

    Args:
        candidate: The text to score.
        references: One reference, or several.
        metric: A text metric, with any settings after colons, as in `"chrf:beta=1"`. Or SQuAD's
            `"exact"` or `"f1"`, for which a blank reference means that there is no answer.
        source: The source text, for a metric that needs it.
        others: The references of other segments, from which CIDEr-D computes how rare each
            n-gram is. The default is seven English sentences, which the result lists.
        tokenize: `13a`, `intl`, `zh`, `char`, `none`, `ja-mecab` or `ko-mecab`. By default it is
            chosen from the text's writing system.
        lang: The language's code, such as `"de"`. By default it is detected.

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
    """Compute one sentence's BLEU and its parts, with sacrebleu's defaults for sentences.

    Args:
        candidate: The text to score.
        references: One reference, or several.
        order: The maximum n-gram length, from 1 to 9.
        smooth: How to smooth a precision of 0: `exp`, `floor`, `add-k` or `none`.
        effective: Whether to leave out the orders that the candidate is too short for.
        tokenize: `13a`, `intl`, `zh`, `char`, `none`, `ja-mecab` or `ko-mecab`; `auto` chooses
            from the text's writing system.
        lowercase: Whether to ignore case.

    Returns:
        The score, the matches for each n-gram length, the brevity penalty, and which n-grams match.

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
    columns: Columns | None = None,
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
        metrics: Metric names, with any settings after colons, as in `"bleu:order=2"`. A metric
            can also be the name of a column of scores, your own function of `candidate`,
            `reference` or `references`, and `source`, or a dict of such functions by name. A
            saved analysis keeps a function's scores, but not the function.
        scores: Another tool's score for each segment, by metric: numbers or a file for one
            system, a list of files, a dict by system, or one file of `comet-score`.
        source: The source texts, to show, to slice by, and for a metric that needs them.
        tokenize: `13a`, `intl`, `zh`, `char`, `none`, `ja-mecab` or `ko-mecab`. By default it is
            chosen from the text's writing system.
        lang: The language's code, such as `"de"`. By default it is detected.
        columns: Which column to use for a role, as in `{"candidate": "my output"}`.
            Use a dict by system name to choose for each system separately.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        keep_unreferenced: Whether to score segments whose references are all blank.
        metadata: Extra columns to slice by, matched by id or by position: a table or paths.
        by: A feature or column that splits the data into test sets, whose scores are averaged.
        cluster: A feature or column whose groups are resampled together for confidence intervals
            and tests. The default is the data's documents. `"none"` resamples single rows.
        group_runs: Whether to average systems whose names differ only in a seed or run number.
        rename: A dict from old to new names, for systems that are in the same table.
        without: The systems to leave out, if several are in the same table.
        test: The paired significance test, `"bootstrap"` or `"randomisation"`.
        accept: Ambiguous data raises an `InputError` with a code. Pass that code, a list of
            codes, or `"all"`, to score the data as it is.
        seed: The random seed.

    Returns:
        Each system's score on each metric.

    >>> score(candidates=["please shut the door"], references=["stop"], metrics="ter").score().value
    400.0
    """
    references = by_segment(references, candidates)
    return run_with_functions(GENERATION, **locals())


def squad(
    *,
    gold: Data,
    predictions: Data,
    no_answer_scores: Data | None = None,
    threshold: float | Mapping[str, float] | None = None,
    abstain: str | Mapping[str, str] | None = None,
    columns: Columns | None = None,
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
        no_answer_scores: A map from id to number. For several systems, a dict by system name, or
            files whose names start with the systems' names.
        threshold: A system abstains where its no-answer score is above this; by default 1.0. A
            dict by name gives each system its own.
        abstain: A prediction that means no answer, such as `"unanswerable"`; or a dict by name.
        columns: Which column to use for a role, as in `{"prediction": "output"}`.
            Use a dict by system name to choose for each system separately.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        metadata: Extra columns to slice by, matched by id or by position: a table or paths.
        by: A feature or column that splits the data into test sets, whose scores are averaged.
        cluster: A feature or column whose groups are resampled together for confidence intervals
            and tests. The default is the data's documents. `"none"` resamples single rows.
        group_runs: Whether to average systems whose names differ only in a seed or run number.
        test: The paired significance test, `"bootstrap"` or `"randomisation"`.
        accept: Ambiguous data raises an `InputError` with a code. Pass that code, a list of
            codes, or `"all"`, to score the data as it is.
        seed: The random seed.

    Returns:
        Each system's `exact` and `f1`; on 2.0, also on the questions with and without an answer.
    """
    return run_with(SQUAD, **locals())


def glue(
    task: str,
    *,
    gold: Data,
    predictions: Data | None = None,
    labels: LabelOrder | None = None,
    columns: Columns | None = None,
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
        labels: The labels that predictions of 0, 1, 2 mean. The default is Hugging Face's order.
            A dict by name gives each system its own order.
        columns: Which column to use for a role, as in `{"label": "truth"}`.
            Use a dict by system name to choose for each system separately.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        metadata: Extra columns to slice by, matched by id or by position: a table or paths.
        by: A feature or column that splits the data into test sets, whose scores are averaged.
        cluster: A feature or column whose groups are resampled together for confidence intervals
            and tests. The default is the data's documents. `"none"` resamples single rows.
        group_runs: Whether to average systems whose names differ only in a seed or run number.
        rename: A dict from old to new names, for systems that are in the same table.
        without: The systems to leave out, if several are in the same table.
        test: The paired significance test, `"bootstrap"` or `"randomisation"`.
        accept: Ambiguous data raises an `InputError` with a code. Pass that code, a list of
            codes, or `"all"`, to score the data as it is.
        seed: The random seed.

    Returns:
        Each system's official scores.
    """
    arguments = {name: value for name, value in locals().items() if name != "task"}
    return cast(Scores, run_with(registry.in_family(GLUE, task), **arguments))


def classify(
    *,
    gold: Data,
    predictions: Data | None = None,
    labels: LabelOrder | None = None,
    columns: Columns | None = None,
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
    """Score a classifier on your own labels.

    Args:
        gold: The labels, or a table of them. Its other columns become features.
        predictions: Labels, probabilities or logits, of one system or of several. Without them,
            the predictions are columns of `gold`.
        labels: The classes, in the order of the predictions' 0, 1, 2. A dict by name gives each
            system its own order.
        columns: Which column to use for a role, as in `{"label": "truth"}`.
            Use a dict by system name to choose for each system separately.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        metadata: Extra columns to slice by, matched by id or by position: a table or paths.
        by: A feature or column that splits the data into test sets, whose scores are averaged.
        cluster: A feature or column whose groups are resampled together for confidence intervals
            and tests. The default is the data's documents. `"none"` resamples single rows.
        group_runs: Whether to average systems whose names differ only in a seed or run number.
        rename: A dict from old to new names, for systems that are in the same table.
        without: The systems to leave out, if several are in the same table.
        test: The paired significance test, `"bootstrap"` or `"randomisation"`.
        accept: Ambiguous data raises an `InputError` with a code. Pass that code, a list of
            codes, or `"all"`, to score the data as it is.
        seed: The random seed.

    Returns:
        Each system's `accuracy`, `macro_f1` and `mcc`; with a positive class, also its `f1`.
    """
    return run_with(CLASSIFY, **locals())


def rank(
    *,
    qrels: Data,
    runs: Data,
    metrics: str | Sequence[str] | None = None,
    relevance_level: int | None = None,
    queries: str | os.PathLike[str] | None = None,
    columns: Columns | None = None,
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
            The default is `mrr@10`, `ndcg@10`, `map` and `recall@1000`. If the runs differ in
            depth, these stop at the depth of the shortest run.
        relevance_level: The lowest grade that counts as relevant. If you leave it out, it is 2
            for the passage qrels of TREC Deep Learning, and otherwise 1.
        queries: A file of id, tab and text, to slice by the queries' words.
        columns: Which column to use for a role, as in `{"document": "docno"}`.
            Use a dict by system name to choose for each system separately.
        metadata: Extra columns to slice by, matched by id or by position: a table or paths.
        by: A feature or column that splits the data into test sets, whose scores are averaged.
        cluster: A feature or column whose groups are resampled together for confidence intervals
            and tests. The default is the data's documents. `"none"` resamples single rows.
        group_runs: Whether to average systems whose names differ only in a seed or run number.
        test: The paired significance test, `"bootstrap"` or `"randomisation"`.
        accept: Ambiguous data raises an `InputError` with a code. Pass that code, a list of
            codes, or `"all"`, to score the data as it is.
        seed: The random seed.

    Returns:
        Each system's mean over all judged queries, from 0 to 1.
    """
    return run_with(RANKING, **locals())


def answers(
    outputs: Data,
    *,
    references: Data | None = None,
    metrics: str | Sequence[str] = (),
    columns: Columns | None = None,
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
    """Score a language model's free-form answers: texts, numbers or chosen options.

    Args:
        outputs: The outputs of one system or of several. Rows that share an id are several samples
            for one question.
        references: The gold answers. Leave them out if `outputs` has them too.
        metrics: Any of `exact`, `f1`, `contains`, `number`, `choice`, `verdict`, `pass@K` and
            `pass^K`. The default depends on the type of the gold answers.
        columns: Which column to use for a role, as in `{"output": "reply"}`.
            Use a dict by system name to choose for each system separately.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        metadata: Extra columns to slice by, matched by id or by position: a table or paths.
        by: A feature or column that splits the data into test sets, whose scores are averaged.
        cluster: A feature or column whose groups are resampled together for confidence intervals
            and tests. The default is the data's documents. `"none"` resamples single rows.
        group_runs: Whether to average systems whose names differ only in a seed or run number.
        test: The paired significance test, `"bootstrap"` or `"randomisation"`.
        accept: Ambiguous data raises an `InputError` with a code. Pass that code, a list of
            codes, or `"all"`, to score the data as it is.
        seed: The random seed.

    Returns:
        Each system's scores, as percentages.
    """
    return run_with(ANSWERS, **locals())


def qna(
    *,
    references: Data,
    candidates: Data,
    well_formed: bool = False,
    columns: Columns | None = None,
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
        well_formed: Whether to use the well-formed answers as the references, and score only the
            queries that have them.
        columns: Which column to use for a role, as in `{"prediction": "output"}`.
            Use a dict by system name to choose for each system separately.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        metadata: Extra columns to slice by, matched by id or by position: a table or paths.
        by: A feature or column that splits the data into test sets, whose scores are averaged.
        cluster: A feature or column whose groups are resampled together for confidence intervals
            and tests. The default is the data's documents. `"none"` resamples single rows.
        group_runs: Whether to average systems whose names differ only in a seed or run number.
        test: The paired significance test, `"bootstrap"` or `"randomisation"`.
        accept: Ambiguous data raises an `InputError` with a code. Pass that code, a list of
            codes, or `"all"`, to score the data as it is.
        seed: The random seed.

    Returns:
        Each system's `rougel`, `bleu1` to `bleu4`, and the `f1` of detecting answerable queries.
    """
    return run_with(QNA, **locals())


def keyphrases(
    *,
    gold: Data,
    predictions: Data,
    columns: Columns | None = None,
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
        gold: Each page's URL and key phrases.
        predictions: Each page's URL and predicted phrases, best first, of one system or several.
        columns: Which column to use for a role, as in `{"keyphrases": "tags"}`.
            Use a dict by system name to choose for each system separately.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        metadata: Extra columns to slice by, matched by id or by position: a table or paths.
        by: A feature or column that splits the data into test sets, whose scores are averaged.
        cluster: A feature or column whose groups are resampled together for confidence intervals
            and tests. The default is the data's documents. `"none"` resamples single rows.
        group_runs: Whether to average systems whose names differ only in a seed or run number.
        test: The paired significance test, `"bootstrap"` or `"randomisation"`.
        accept: Ambiguous data raises an `InputError` with a code. Pass that code, a list of
            codes, or `"all"`, to score the data as it is.
        seed: The random seed.

    Returns:
        Each system's F1, precision and recall at 1, 3 and 5 phrases.
    """
    return run_with(KEYPHRASES, **locals())


def entities(
    *,
    gold: Data,
    predictions: Data | None = None,
    labels: str | Sequence[str] = (),
    columns: Columns | None = None,
    metadata: Data | None = None,
    by: str | None = None,
    cluster: str | None = None,
    group_runs: bool = False,
    test: str = "bootstrap",
    accept: str | Sequence[str] = (),
    seed: int = 0,
) -> Scores:
    """Score named entities, as conlleval and seqeval do.

    Args:
        gold: A CoNLL file, a table of tokens and tags, or a list of tags for each sentence. The
            tags are in BIO, BIOES or IO.
        predictions: The same for one system or several. Leave it out if `gold` has them too.
        labels: If the tags are numbers, their names in order from 0.
        columns: Which column to use for a role, as in `{"tags": "fine_tags"}`.
            Use a dict by system name to choose for each system separately.
        metadata: Extra columns to slice by, matched by id or by position: a table or paths.
        by: A feature or column that splits the data into test sets, whose scores are averaged.
        cluster: A feature or column whose groups are resampled together for confidence intervals
            and tests. The default is the data's documents. `"none"` resamples single rows.
        group_runs: Whether to average systems whose names differ only in a seed or run number.
        test: The paired significance test, `"bootstrap"` or `"randomisation"`.
        accept: Ambiguous data raises an `InputError` with a code. Pass that code, a list of
            codes, or `"all"`, to score the data as it is.
        seed: The random seed.

    Returns:
        Each system's F1, precision and recall over entities.
    """
    return run_with(ENTITIES, **locals())


def correlate(
    table: Data,
    *,
    references: Data | None = None,
    metrics: str | Sequence[str] | None = None,
    tokenize: str | None = None,
    lang: str | None = None,
    columns: ColumnChoices | None = None,
    keep_markup: bool = False,
    strip_markup: bool = False,
    cluster: str | None = None,
    accept: str | Sequence[str] = (),
    seed: int = 0,
) -> Correlations:
    """Measure how well metrics correlate with human ratings.

    Args:
        table: A row for each system and segment, with its reference, candidate and score. Other
            numeric columns count as metrics.
        references: Each segment's references with its id, if the table has none.
        metrics: Metric names, with any settings after colons, as in `"bleu:order=2"`. The
            default is BLEU and chrF, or `exact`, `f1` and `contains` for verdicts on short answers.
        tokenize: `13a`, `intl`, `zh`, `char`, `none`, `ja-mecab` or `ko-mecab`. By default it is
            chosen from the text's writing system.
        lang: The language's code, such as `"de"`. By default it is detected.
        columns: Which column to use for a role, as in `{"human": "adequacy"}`.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        cluster: A column whose groups are resampled together for confidence intervals and tests.
            The default is the data's documents. `"none"` resamples single segments.
        accept: Ambiguous data raises an `InputError` with a code. Pass that code, a list of
            codes, or `"all"`, to score the data as it is.
        seed: The random seed.

    Returns:
        Each metric's agreement with the ratings, by output and by system, and its rank.
    """
    return run_with(CORRELATION, **locals())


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
    """Test which errors each metric detects, by making small changes to texts.

    Args:
        texts: Sentences to perturb, a table of reference and candidate, or a challenge set of
            reference, good and bad. A list of paths is read as one.
        metrics: Metric names, with any settings after colons, as in `"bleu:order=2"`.
        tokenize: `13a`, `intl`, `zh`, `char`, `none`, `ja-mecab` or `ko-mecab`. By default it is
            chosen from the text's writing system.
        lang: The language's code, such as `"de"`. By default it is detected.
        columns: Which column to use for a role, as in `{"bad": "corrupted"}`.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        accept: Ambiguous data raises an `InputError` with a code. Pass that code, a list of
            codes, or `"all"`, to score the data as it is.
        seed: The random seed.

    Returns:
        For each metric and type of change, how often the score drops and by how much.
    """
    return run_with(STRESS, **locals())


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
    """Test for bias by comparing outputs for inputs that differ only in the group mentioned.

    Args:
        table: A row for each pair and group, with its output (text, a label or a score) and,
            if you have it, its input.
        ignore: More words that only name a group, and so should not be compared.
        keep: Words to compare although they seem to name a group.
        columns: Which column to use for a role, as in `{"group": "dialect"}`. If you give
            several columns for the pair or the group, their values are joined into one name.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        accept: Ambiguous data raises an `InputError` with a code. Pass that code, a list of
            codes, or `"all"`, to score the data as it is.
        seed: The random seed.

    Returns:
        How often the output changes, the differences between the groups, and the words that are
        associated with a group.
    """
    return run_with(BIAS, **locals())


def load(path: str | os.PathLike[str]) -> AnyResult:
    """Open a saved analysis and score it again. The original files are not needed.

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
    human: str | None = None,
    columns: Columns | None = None,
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
    """Compare systems whose outputs have already been scored, as in evaluation logs.

    Args:
        logs: Files or folders of lm-evaluation-harness or Inspect, or tables with a score for
            each row. Systems are named after their models, unless you give a dict by name.
        metrics: The logged metrics to keep, such as `"exact_match,strict-match"`; by default all.
            Repeated samples also have `"pass@K"` and `"pass^K"`.
        human: A column of human ratings for a random sample of the rows. They are combined with
            an automatic judge's scores on all rows, to estimate the mean human rating. That
            estimate becomes the first metric, named `human`.
        columns: Which column of a table to use for a role, as in `{"score": "judge.points"}`.
            Use a dict by system name to choose for each system separately.
        rename: A dict from old to new names, for systems that share a folder or a table.
        without: Systems of a folder or a table to leave out.
        keep_markup: Whether to score reasoning blocks, special tokens and subword marks as text.
        strip_markup: Whether to also remove quotes, ids, tags or openings like "Answer:".
        metadata: Extra columns to slice by, matched by id or by position: a table or paths.
        by: A feature or column that splits the data into test sets, whose scores are averaged. The
            default is the subtask. `"none"` scores all rows together.
        cluster: A feature or column whose groups are resampled together for confidence intervals
            and tests. The default is the data's documents. `"none"` resamples single rows.
        group_runs: Whether to average systems whose names differ only in a seed or run number.
        test: The paired significance test, `"bootstrap"` or `"randomisation"`.
        accept: Ambiguous data raises an `InputError` with a code. Pass that code, a list of
            codes, or `"all"`, to score the data as it is.
        seed: The random seed.

    Returns:
        Each system's logged metrics. Two systems are compared on the rows that both have.
    """
    return run_with(COMPARE, **locals())
