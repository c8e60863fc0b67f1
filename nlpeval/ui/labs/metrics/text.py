"""The text metrics, on the sentences that the labs share."""

import math
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.core.explanation import Explanation
from nlpeval.core.notices import InputError
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.explaining import explain_sentence, row_measure, with_other_references
from nlpeval.metrics.options import LANG, TEXT_METRICS, TOKENIZE, offered_spec, sentence_corpus
from nlpeval.metrics.registry import METRICS, Spec, parse_spec
from nlpeval.reporting.tables import MetricColumn
from nlpeval.ui.labs import exercise_editor
from nlpeval.ui.labs.metrics import board
from nlpeval.ui.state.exercise import Desk
from nlpeval.ui.widgets.binding import bound_box
from nlpeval.ui.widgets.controls import filled_lines
from nlpeval.ui.widgets.progress import working
from nlpeval.ui.widgets.prose import plain
from nlpeval.ui.workbench.controls.options import option_widget
from nlpeval.utils.cache import Cache

_METRIC, _OTHER = "metric", "other"
_QUICK_UP_TO = 2000  # Characters. A spinner would move the page at each key press.
_RANKED = ("bleu", "chrf", "ter", "rougel", "meteor", "cider", "meaning")


def text(desk: Desk, header: DeltaGenerator) -> None:
    if not exercise_editor.question(desk):
        return
    ranked = board.checked(desk.chosen(_METRIC), offered_spec) or list(_RANKED)
    opened = board.two_open(
        board.checked(desk.chosen(board.OPEN), offered_spec), [*ranked, *_RANKED]
    )
    specs = {key: parse_spec(key) for key in (*ranked, *opened)}
    left, right = board.halves()
    with left:
        exercise_editor.editor(desk)
    try:
        corpus = _corpus(desk)
    except InputError as error:
        right.info(plain(error.message))
        with right:
            _settings(desk, ranked)
        return
    others = desk.chosen(_OTHER) or None
    with right:
        columns = _columns(specs, corpus, others, opened)

    def explain(key: str) -> Explanation | None:
        if not _is_asked_for(specs[key]):
            _offer_model(specs[key])
            return None
        numbers = desk.exercise.reference_numbers
        return explain_sentence(specs[key], corpus, desk.exercise.focus, numbers, others)

    if len(desk.exercise.candidates) > 1:
        with header:
            board.verdict(columns)
    usable = {name: metric.title for name, metric in METRICS.items() if metric.available}
    scored = board.Board(
        outputs=[text.strip() or "(empty)" for text in desk.exercise.candidates],
        columns=columns,
        offered=usable | {key: spec.title for key, spec in specs.items()},
        opened=opened,
        explain=explain,
        focus=desk.exercise.focus,
        focus_on=desk.focus_on,
    )
    board.show(desk, scored, right, partial(_settings, desk, ranked))


def _corpus(desk: Desk) -> Corpus:
    """It keeps its scores, so a click scores nothing twice."""
    candidates, references = desk.exercise.candidates, desk.exercise.references
    tokenize, lang = (_setting(desk, option.name) for option in (TOKENIZE, LANG))
    latest: Cache = st.session_state.setdefault("metric-lab:corpus", Cache(1))
    return latest.get(
        (candidates, references, tokenize, lang),
        lambda: sentence_corpus(candidates, references, tokenize=tokenize, lang=lang),
    )


def _setting(desk: Desk, name: str) -> str | None:
    return next(iter(desk.chosen(name)), None)


def _columns(
    specs: Mapping[str, Spec], corpus: Corpus, others: Sequence[str] | None, opened: Sequence[str]
) -> dict[str, MetricColumn]:
    """A metric that gives no column says why: here, or else in its panel."""
    columns = {}
    for key, spec in specs.items():
        if not _is_asked_for(spec):
            if key not in opened:
                _offer_model(spec)
            continue
        is_slow = spec.metric.neural or sum(map(len, corpus.texts)) > _QUICK_UP_TO
        try:
            with working(f"Scoring {plain(spec.title)}") if is_slow else nullcontext():
                scored = with_other_references(spec, corpus, others)
                measures = [
                    row_measure(spec, scored, system) for system in range(len(corpus.candidates))
                ]
        except InputError as error:
            if key not in opened:
                st.warning(plain(error.message))
            continue
        scores = [math.nan if (value := each.value()) is None else value for each in measures]
        columns[key] = MetricColumn(spec.title, scores, measures[0].sign)
    return columns


def _asked_for() -> set[str]:
    """The metrics whose models this visitor has agreed to wait for."""
    keys: set[str] = st.session_state.setdefault("metric-lab:models", set())
    return keys


def _is_asked_for(spec: Spec) -> bool:
    return not spec.metric.neural or spec.key in _asked_for()


def _offer_model(spec: Spec) -> None:
    st.button(
        plain(f"Load the model of {spec.title}"),
        icon=":material/download:",
        help="It is downloaded on first use, which takes some hundreds of megabytes.",
        on_click=partial(_asked_for().add, spec.key),
    )


def _settings(desk: Desk, ranked: Sequence[str]) -> None:
    def choose(name: str, value: str | None) -> None:
        desk.choose(name, *filter(None, [value]))

    def rank(keys: Sequence[str]) -> None:
        desk.choose(_METRIC, *(offered_spec(key).key for key in keys))

    with st.popover("Settings", icon=":material/tune:"), st.container(width=420):
        option_widget(TEXT_METRICS, ranked, rank, key="metric-lab:metrics")
        for option in (TOKENIZE, LANG):
            value, change = _setting(desk, option.name), partial(choose, option.name)
            option_widget(option, value, change, key=f"metric-lab:{option.name}")
        for metric in METRICS.values():
            if not metric.other_references:
                continue
            others = "\n".join(desk.chosen(_OTHER) or metric.other_references)
            st.text_area(
                f"The other references in the corpus of {metric.title}, one a line",
                height=190,
                **bound_box(
                    f"metric-lab:{metric.name}",
                    others,
                    lambda text: desk.choose(_OTHER, *filled_lines(text)),
                ),
            )
