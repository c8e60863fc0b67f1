"""Widgets for choosing metrics and their settings, drawn from the registry."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.metrics.bertscore import TUNED
from nlpeval.metrics.registry import METRICS, NEURAL_HINT
from nlpeval.reporting import marks
from nlpeval.text.language import languages
from nlpeval.text.tokens import TOKENIZERS
from nlpeval.ui import page
from nlpeval.ui.data import Given

AUTO = "auto"
COMPARED = ("bleu", "chrf", "ter", "rougel", "meteor", "meaning")


def choose_metrics(key: str, default: Sequence[str]) -> tuple[str, ...]:
    """Any registered metrics; one with settings is typed as on the command line."""
    chosen = st.multiselect(
        "Metrics",
        list(dict.fromkeys([*METRICS, *default])),
        list(default),
        _title,
        key,
        help=(
            "For other settings, type them as on the command line: `bleu:order=2`, "
            "`rouge1:stem=true`."
        ),
        accept_new_options=True,
        **page.KEPT,
    )
    if any(
        "model=" in name.lower() and name not in default and not _is_tuned(name) for name in chosen
    ):
        raise InputError(
            "The dashboard loads only BERTScore's usual models. For another, use the command "
            "line, with --open."
        )
    return tuple(chosen)


def _title(name: str) -> str:
    if (metric := METRICS.get(name)) is None:
        return name
    return metric.title if metric.available else f"{metric.title} (unavailable: {NEURAL_HINT})"


def _is_tuned(spec: str) -> bool:
    """A model's name can be a path, and the dashboard reads no path that a visitor types."""
    settings = (part.partition("=") for part in spec.split(":"))
    return all(value in TUNED for name, _, value in settings if name.lower() == "model")


def text_options(key: str, defaults: Mapping[str, Any]) -> tuple[str | None, str | None]:
    """The tokenizer and the language; `None` leaves each to be told from the text."""
    with st.popover("Text", icon=":material/translate:"):
        tokenize = page.pick(
            "Tokenizer", [AUTO, *TOKENIZERS], f"{key}:tokenize", defaults.get("tokenize")
        )
        lang = page.pick("Language", [AUTO, *languages()], f"{key}:lang", defaults.get("lang"))
    return None if tokenize == AUTO else tokenize, None if lang == AUTO else lang


def glossary() -> None:
    rows = [
        (
            metric.title,
            f"{metric.summary} {metric.citation}."
            + f" Unavailable; add it with {NEURAL_HINT}" * (not metric.available),
        )
        for metric in METRICS.values()
    ]
    st.html(marks.rows(rows))


def toolbar(given: Given) -> tuple[Any, tuple[str, ...], str | None, str | None]:
    """The toolbar, and the metrics, tokenizer and language chosen in it."""
    with (bar := page.toolbar()):
        names = choose_metrics(f"{given.place}:metrics", given.setting("metrics", COMPARED))
        return bar, names, *text_options(given.place, given.settings)
