"""The `nlpeval explain` command, which explains one text's score step by step."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from nlpeval.cli.terminal import json_text, with_flag
from nlpeval.core.notices import InputError, Remedy, SetOption, TuneMetric, warning
from nlpeval.metrics.explaining import explain_text, explained_metrics
from nlpeval.metrics.options import LANG, TOKENIZE
from nlpeval.reporting.explanation_text import explanation_text
from nlpeval.utils.wording import quoted


def explain_command() -> click.Command:
    """Build the command. This happens at run time, so the help lists custom metrics too."""

    def texts(*flags: str, about: str) -> click.Option:
        return click.Option(flags, metavar="TEXT", multiple=True, help=f"{about} Can be repeated.")

    parameters = [
        click.Argument(["candidate"]),
        texts(
            "--reference", "-r", "references", about="A correct text to compare the candidate with."
        ),
        click.Option(
            ["--metric", "-m", "metrics"],
            metavar="NAME",
            multiple=True,
            help=f"One of {', '.join(explained_metrics())}, with any settings after colons. "
            "Default: bleu.",
        ),
        click.Option(["--source"], metavar="TEXT", help="The source text, if the metric needs it."),
        texts(
            "--other",
            "others",
            about="Another text in the corpus that CIDEr-D's weights come from.",
        ),
        *(click.Option([each.flag], metavar="NAME", help=each.help) for each in (TOKENIZE, LANG)),
        click.Option(
            ["--all", "in_full"], is_flag=True, help="Also print long tables and all n-grams."
        ),
        click.Option(["--json", "as_json"], is_flag=True, help="Print only JSON."),
    ]
    return click.Command(
        "explain",
        params=parameters,
        callback=_explain,
        short_help="Explain one text's score step by step.",
        help="Explain one text's score step by step. CANDIDATE is the text itself, not a file.",
    )


def _explain(
    metrics: Sequence[str], others: Sequence[str], in_full: bool, as_json: bool, **texts: Any
) -> None:
    if len(metrics) > 1:
        raise InputError(
            "Only one metric can be explained at a time. Run the command once for each."
        )
    [metric] = metrics or ["bleu"]
    try:
        explanation = explain_text(metric=metric, others=others or None, **texts)
    except InputError as error:
        raise InputError(with_flag(error.message, _flag(error.remedy, metric))) from None
    on_files = [
        warning("file-as-text", f"{quoted(text)} was scored as text. For files, use “score”.")
        for text in dict.fromkeys([texts["candidate"], *texts["references"]])
        if os.path.isfile(text)
    ]
    explanation = replace(explanation, notices=[*on_files, *explanation.notices])
    if as_json:
        print(json_text(explanation.to_dict()))
        return
    print(explanation_text(explanation, in_full=in_full))
    for notice in explanation.notices:
        message = f"{notice.severity.heading}: {notice.message}"
        print(with_flag(message, _flag(notice.remedy, metric)))


def _flag(remedy: Remedy | None, metric: str) -> str:
    """Return the flag that fixes what a notice reports, or "" if this command has no such flag."""
    match remedy:
        case TuneMetric(setting):
            return f"--metric {metric}:{setting}"
        case SetOption("source" | TOKENIZE.name | LANG.name as name, value):
            return f"--{name} {value or 'TEXT'}"
    return ""
