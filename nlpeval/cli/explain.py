"""`nlpeval explain`: one text's score, worked out."""

import json
import os
from dataclasses import replace

import click

from nlpeval.cli.terminal import with_flag
from nlpeval.core.notices import InputError, Remedy, SetOption, TuneMetric, warning
from nlpeval.metrics.explaining import explain_text, explained_metrics
from nlpeval.metrics.options import LANG, TOKENIZE
from nlpeval.reporting.explanation_text import explanation_text
from nlpeval.utils.wording import quoted


def explain_command() -> click.Command:
    """Made late, so that its help lists the metrics that are registered by now."""

    def texts(*flags: str, about: str) -> click.Option:
        return click.Option(flags, metavar="TEXT", multiple=True, help=f"{about} Repeat for more.")

    parameters = [
        click.Argument(["candidate"]),
        texts("--reference", "-r", "references", about="What the candidate should match."),
        click.Option(
            ["--metric", "-m", "metrics"],
            metavar="NAME",
            multiple=True,
            help=f"One of {', '.join(explained_metrics())}, with any settings after colons. "
            "Default: bleu.",
        ),
        click.Option(["--source"], metavar="TEXT", help="For a metric that reads the source."),
        texts("--other", "others", about="A reference of another segment, for CIDEr-D's weights."),
        *(click.Option([each.flag], metavar="NAME", help=each.help) for each in (TOKENIZE, LANG)),
        click.Option(["--all", "in_full"], is_flag=True, help="Add the long tables and n-grams."),
        click.Option(["--json", "as_json"], is_flag=True, help="Print JSON and nothing else."),
    ]
    return click.Command(
        "explain",
        params=parameters,
        callback=_explain,
        short_help="Work out one text's score.",
        help="Work out one text's score. CANDIDATE is the text itself, and not a file.",
    )


def _explain(
    *,
    candidate: str,
    references: tuple[str, ...],
    metrics: tuple[str, ...],
    source: str | None,
    others: tuple[str, ...],
    tokenize: str | None,
    lang: str | None,
    in_full: bool,
    as_json: bool,
) -> None:
    if len(metrics) > 1:
        raise InputError("One metric is explained at a time. Give one, and run it again for more.")
    [metric] = metrics or ["bleu"]
    try:
        explanation = explain_text(
            candidate,
            references,
            metric,
            source=source,
            others=others or None,
            tokenize=tokenize,
            lang=lang,
        )
    except InputError as error:
        raise InputError(with_flag(error.message, _flag(error.remedy, metric))) from None
    on_files = [
        warning("file-as-text", f"{quoted(text)} was taken as text. To read files, use “score”.")
        for text in dict.fromkeys([candidate, *references])
        if os.path.isfile(text)
    ]
    explanation = replace(explanation, notices=[*on_files, *explanation.notices])
    if as_json:
        print(json.dumps(explanation.to_dict(), indent=2, allow_nan=False))
        return
    print(explanation_text(explanation, in_full=in_full))
    for notice in explanation.notices:
        message = f"{notice.severity.heading}: {notice.message}"
        print(with_flag(message, _flag(notice.remedy, metric)))


def _flag(remedy: Remedy | None, metric: str) -> str:
    match remedy:
        case TuneMetric(setting):
            return f"--metric {metric}:{setting}"
        case SetOption("source" | TOKENIZE.name | LANG.name as name, value):
            return f"--{name} {value or 'TEXT'}"
    return ""
