"""Metrics side by side, on a few sentences."""

from collections import Counter
from collections.abc import Sequence

import streamlit as st

from nlpeval.core.memo import Memo
from nlpeval.core.notices import InputError, warnings_first
from nlpeval.core.wording import shortened
from nlpeval.metrics.options import LANG, TEXT_METRICS, TOKENIZE, sentence_corpus
from nlpeval.metrics.registry import METRICS, NEURAL_HINT, parse_specs
from nlpeval.reporting import marks
from nlpeval.reporting.tabs.metrics import MetricColumn, ranking_chart
from nlpeval.ui.views.alignment import alignment
from nlpeval.ui.widgets import figures, notices
from nlpeval.ui.widgets.controls import KEPT, filled_lines, toolbar
from nlpeval.ui.widgets.options import kept_option
from nlpeval.ui.widgets.progress import working
from nlpeval.ui.widgets.prose import heading, lead

_MAX_CANDIDATES = 50
_METRICS = ("bleu", "chrf", "ter", "rouge1", "rougel", "meteor", "meaning")
_REFERENCE = "I have a maroon car."
_CANDIDATES = (
    "I have a red car.",
    "I have a blue car.",
    "I have a maroon boat.",
    "I own a maroon automobile.",
    "I do not have a maroon car.",
)


def metric_sentences() -> None:
    left, right = st.columns(2)
    with left:
        references = _lines("References", [_REFERENCE])
    with right:
        candidates = _lines("Candidates", _CANDIDATES)
    with toolbar():
        specs = parse_specs(kept_option(TEXT_METRICS, _METRICS, key="sentences:metrics"))
        with st.popover("Text", icon=":material/translate:"):
            tokenize = kept_option(TOKENIZE, None, key="sentences:tokenize")
            lang = kept_option(LANG, None, key="sentences:lang")
    if not 0 < len(candidates) <= _MAX_CANDIDATES:
        raise InputError(
            f"Give from 1 to {_MAX_CANDIDATES} candidates, one a line. For more, load a corpus."
        )
    latest: Memo = st.session_state.setdefault("sentences:corpus", Memo(1))
    corpus = latest(
        (references, candidates, tokenize, lang),
        lambda: sentence_corpus(candidates, references, tokenize=tokenize, lang=lang),
    )
    with working("Scoring"):
        by_metric = [spec.measure(corpus) for spec in specs]
    columns = [
        MetricColumn(spec.title, [float(each.each()[0]) for each in measures], measures[0].sign)
        for spec, measures in zip(specs, by_metric, strict=True)
    ]
    lead(_summary(candidates, columns))
    names = [f"{number}. {text}" for number, text in enumerate(candidates, 1)]
    figures.chart(ranking_chart(names, columns, figures.PAGE_WIDTH), "sentences:ranking")
    notices.all_notices(warnings_first(n for measures in by_metric for n in measures[0].notices))
    heading("How meaning gets its score", "this project's own, experimental metric")
    alignment(candidates, references, lang=corpus.language(), key="sentences")


def _lines(label: str, opening: Sequence[str]) -> tuple[str, ...]:
    text = st.text_area(
        f"{label}, one a line", "\n".join(opening), key=f"sentences:{label}", height=150, **KEPT
    )
    return filled_lines(text)


def _summary(candidates: Sequence[str], columns: Sequence[MetricColumn]) -> str:
    """A metric with a tie for first place has no vote."""
    ranks = (column.ranks() for column in columns)
    votes = Counter(candidates[int(each.argmin())] for each in ranks if (each == 1).sum() == 1)
    if not votes:
        return "No metric puts one candidate ahead of all the others."
    [(favourite, count)] = votes.most_common(1)
    return f"{count} of {len(columns)} metrics put “{shortened(favourite)}” first."


def glossary() -> None:
    rows = []
    for metric in METRICS.values():
        hint = "" if metric.available else f" Unavailable; add it with {NEURAL_HINT}"
        rows.append((metric.title, f"{metric.summary} {metric.citation}.{hint}"))
    st.html(marks.rows(rows))
