"""The scoring commands. Each passes its arguments to the function of the same name."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from nlpeval import api
from nlpeval.formats.columns import parse_chosen
from nlpeval.metrics.registry import METRICS
from nlpeval.reporting.result import Result
from nlpeval.reporting.scores import Scores
from nlpeval.tasks.generation.scoring import DEFAULT_METRICS
from nlpeval.tasks.ranking.scoring import DEFAULT_MEASURES
from nlpeval.text.tokens import TOKENIZERS

Gold = Annotated[Path, Argument(help="The gold data.")]
Systems = Annotated[list[Path], Argument(help="A file for each system; the first is the baseline.")]
SystemsOrColumns = Annotated[
    list[Path] | None, Argument(help="A file for each system; none if they are columns of GOLD.")
]
Metrics = Annotated[
    list[str] | None,
    Option(
        "--metric",
        "-m",
        help=f"{', '.join(METRICS)}; settings follow colons, as in bleu:order=2. Repeat for more.",
        show_default=", ".join(DEFAULT_METRICS),
    ),
]
Tokenize = Annotated[str | None, Option(help=f"{', '.join(TOKENIZERS)}.", show_default="by script")]
Lang = Annotated[
    str | None, Option(help="The text's language, such as de.", show_default="guessed")
]
Labels = Annotated[
    str | None, Option(metavar="A,B,C", help="What the predictions' 0, 1, 2 stand for.")
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="ROLE=NAME", help="The column that plays a role. Repeat for more."),
]


def score(
    candidates: Annotated[
        list[Path], Argument(help="A file for each system, or one table with references too.")
    ],
    references: Annotated[
        list[Path] | None,
        Option("--references", "-r", help="A file of references. Repeat for more."),
    ] = None,
    metrics: Metrics = None,
    source: Annotated[Path | None, Option(help="The source texts, to show and slice by.")] = None,
    tokenize: Tokenize = None,
    lang: Lang = None,
    columns: Columns = None,
    **common: Any,
) -> Scores:
    """Score generated text against references."""
    return api.score(
        candidates=candidates,
        references=references or None,
        metrics=metrics or DEFAULT_METRICS,
        source=source,
        tokenize=tokenize,
        lang=lang,
        columns=parse_chosen(columns),
        **common,
    )


def squad(
    gold: Gold,
    predictions: Systems,
    no_answer_scores: Annotated[
        list[Path] | None, Option(help="A system's no-answer scores. Repeat for more.")
    ] = None,
    threshold: Annotated[
        float | None, Option(help="Abstain above this no-answer score.", show_default="1.0")
    ] = None,
    abstain: Annotated[
        str | None, Option(metavar="TEXT", help="A prediction that means no answer.")
    ] = None,
    columns: Columns = None,
    **common: Any,
) -> Scores:
    """Score answers on SQuAD 1.1 or 2.0."""
    return api.squad(
        gold=gold,
        predictions=predictions,
        no_answer_scores=no_answer_scores or None,
        threshold=threshold,
        abstain=abstain,
        columns=parse_chosen(columns),
        **common,
    )


def _labelled(
    predictions: list[Path] | None, labels: str | None, columns: list[str] | None
) -> dict[str, Any]:
    return {
        "predictions": predictions or None,
        "labels": labels.split(",") if labels else None,
        "columns": parse_chosen(columns),
    }


def glue(
    task: Annotated[
        str, Argument(help="sst2, MNLI-mm, boolq, ax-g, …, or all for folders or zips.")
    ],
    gold: Gold,
    predictions: SystemsOrColumns = None,
    labels: Labels = None,
    columns: Columns = None,
    **common: Any,
) -> Scores:
    """Score a GLUE or SuperGLUE task."""
    return api.glue(task, gold=gold, **_labelled(predictions, labels, columns), **common)


def classify(
    gold: Gold,
    predictions: SystemsOrColumns = None,
    labels: Labels = None,
    columns: Columns = None,
    **common: Any,
) -> Scores:
    """Score predictions of your own labels."""
    return api.classify(gold=gold, **_labelled(predictions, labels, columns), **common)


def rank(
    qrels: Annotated[Path, Argument(help="The relevance judgements.")],
    runs: Systems,
    metrics: Annotated[
        list[str] | None,
        Option(
            "--metric",
            "-m",
            help="mrr, ndcg, map, recall, precision, success or judged, with @k. Repeat for more.",
            show_default=", ".join(DEFAULT_MEASURES),
        ),
    ] = None,
    relevance_level: Annotated[int, Option(help="The lowest grade that is relevant.")] = 1,
    queries: Annotated[Path | None, Option(help="The queries' texts, to slice by.")] = None,
    collection: Annotated[
        Path | None, Option(help="The passages' texts, shown with --open.")
    ] = None,
    **common: Any,
) -> Scores:
    """Score passage rankings."""
    return api.rank(
        qrels=qrels,
        runs=runs,
        metrics=metrics or DEFAULT_MEASURES,
        relevance_level=relevance_level,
        queries=queries,
        **common,
    )


def qna(
    references: Gold,
    candidates: Systems,
    well_formed: Annotated[
        bool, Option("--well-formed", help="Score against the well-formed answers.")
    ] = False,
    columns: Columns = None,
    **common: Any,
) -> Scores:
    """Score MS MARCO question answering."""
    return api.qna(
        references=references,
        candidates=candidates,
        well_formed=well_formed,
        columns=parse_chosen(columns),
        **common,
    )


def keyphrases(gold: Gold, predictions: Systems, columns: Columns = None, **common: Any) -> Scores:
    """Score key phrases by OpenKP's rules."""
    return api.keyphrases(
        gold=gold, predictions=predictions, columns=parse_chosen(columns), **common
    )


def correlate(
    table: Annotated[Path, Argument(help="Columns: system, segment, reference, candidate, score.")],
    metrics: Metrics = None,
    tokenize: Tokenize = None,
    lang: Lang = None,
    columns: Columns = None,
    **common: Any,
) -> Result:
    """See how well metrics track human scores."""
    return api.correlate(
        table,
        metrics=metrics or DEFAULT_METRICS,
        tokenize=tokenize,
        lang=lang,
        columns=parse_chosen(columns),
        **common,
    )


def stress(
    files: Annotated[list[Path], Argument(help="Text to perturb, or challenge sets.")],
    metrics: Metrics = None,
    tokenize: Tokenize = None,
    lang: Lang = None,
    columns: Columns = None,
    **common: Any,
) -> Result:
    """See which changes to a text each metric notices."""
    return api.stress(
        files,
        metrics=metrics or DEFAULT_METRICS,
        tokenize=tokenize,
        lang=lang,
        columns=parse_chosen(columns),
        **common,
    )


def bias(
    table: Annotated[
        Path, Argument(help="Columns: pair, group, output, and input if you have it.")
    ],
    ignore: Annotated[
        str, Option(metavar="WORDS", help="More words that merely name a group.")
    ] = "",
    columns: Columns = None,
    **common: Any,
) -> Result:
    """Compare outputs for inputs that differ only in the group."""
    return api.bias(table, ignore=ignore.split(","), columns=parse_chosen(columns), **common)


ALL = (score, squad, glue, classify, rank, qna, keyphrases, correlate, stress, bias)
