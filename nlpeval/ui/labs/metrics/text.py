"""The metric lab's text mode: the text metrics on the sentences that both labs share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.core.notices import InputError
from nlpeval.metrics.common.explanation import Explanation
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.explaining import explain_sentence, row_measure, with_other_references
from nlpeval.metrics.options import LANG, TEXT_METRICS, TOKENIZE, offered_spec
from nlpeval.metrics.registry import METRICS, Spec, parse_spec
from nlpeval.reporting.tables import MetricColumn
from nlpeval.ui.labs.exercise_editor import editor, show_question
from nlpeval.ui.labs.metrics import board
from nlpeval.ui.prose import lead, plain
from nlpeval.ui.state.lab import CANDIDATE, FOCUS, LabState
from nlpeval.ui.state.session import PageState
from nlpeval.ui.widgets.controls import button, entry
from nlpeval.ui.widgets.options import option_widget
from nlpeval.ui.widgets.progress import working
from nlpeval.utils.wording import counted

_METRIC, _OTHER = "metric", "other"
_MAX_QUICK_CHARACTERS = 2000  # Below this, a spinner would only move the page at each key press.
_DEFAULT_METRICS = ("bleu", "chrf", "ter", "rougel", "meteor", "cider", "meaning")


def text(lab: LabState, header: DeltaGenerator) -> None:
    """Draw the text mode."""
    if not show_question(lab):
        return
    metrics = board.valid_metrics(lab.get_all(_METRIC), offered_spec) or _DEFAULT_METRICS
    asked = board.valid_metrics(lab.get_all(board.OPEN), offered_spec)
    opened = board.first_two([*asked, *metrics, *_DEFAULT_METRICS])
    specs = {key: parse_spec(key) for key in (*metrics, *opened)}
    others = lab.get_all(_OTHER) or None
    left, right = board.halves()
    with left:
        editor(lab)
    with right:
        try:
            corpus = lab.corpus(
                tokenize=lab.get(TOKENIZE.name) or None, lang=lab.get(LANG.name) or None
            )
        except InputError as error:
            st.info(plain(error.message))
            _settings_menu(lab, metrics)
            return
        columns = _columns(specs, corpus, others, opened)

    def explain(key: str) -> Explanation | None:
        if _waits_for_model(specs[key], offer=True):
            return None
        return explain_sentence(specs[key], corpus, lab.focus, lab.reference_numbers, others)

    if len(corpus.candidates) > 1:
        with header:
            lead(_winner(columns))
    available = {name: metric.title for name, metric in METRICS.items() if metric.available}
    scored = board.Board(
        outputs=[text.strip() or "(empty)" for text in lab.get_all(CANDIDATE)],
        columns=columns,
        offered=available | {key: spec.title for key, spec in specs.items()},
        opened=opened,
        explain=explain,
        focus_name=FOCUS,
    )
    with board.show(lab, scored, right):
        _settings_menu(lab, metrics)


def _columns(
    specs: Mapping[str, Spec], corpus: Corpus, others: Sequence[str] | None, opened: Sequence[str]
) -> dict[str, MetricColumn]:
    """Score the candidates under each metric.

    A metric that fails gets a warning, unless it is in `opened`. Those metrics have an explanation
    panel on the page, which shows the error instead.
    """
    columns = {}
    for key, spec in specs.items():
        if _waits_for_model(spec, offer=key not in opened):
            continue
        is_slow = spec.metric.neural or sum(map(len, corpus.texts)) > _MAX_QUICK_CHARACTERS
        try:
            with working(f"Scoring {plain(spec.title)}") if is_slow else nullcontext():
                scored = with_other_references(spec, corpus, others)
                measures = [row_measure(spec, scored, n) for n in range(len(corpus.candidates))]
            scores = board.scores_or_nan(measure.value() for measure in measures)
            columns[key] = MetricColumn(spec.title, scores, measures[0].sign)
        except InputError as error:
            if key not in opened:
                st.warning(plain(error.message))
    return columns


def _waits_for_model(spec: Spec, *, offer: bool) -> bool:
    """Return whether the user has yet to agree to load this metric's neural model.

    If so, and `offer` is true, show the button that loads it.
    """
    consents = PageState.named("models")  # They are not in the address, so no link loads a model.
    waits = spec.metric.neural and not consents.flag(spec.key)
    if waits and offer:
        hint = "The model is downloaded on first use. It has several hundred megabytes."
        load = partial(consents.set_flag, spec.key, True)
        button(f"Load the model of {spec.title}", load, icon=":material/download:", help=hint)
    return waits


def _winner(columns: Mapping[str, MetricColumn]) -> str:
    """Say which candidate most metrics rank first. A metric with a tie for first has no vote."""
    ranks = [column.ranks() for column in columns.values()]
    votes = Counter(int(each.argmin()) for each in ranks if (each == 1).sum() == 1)
    if not votes:
        return "No metric ranks one candidate above all the others."
    [(index, count)] = votes.most_common(1)
    verb = "ranks" if count == 1 else "rank"
    answer = f"{count} of {counted(len(columns), 'metric')} {verb} candidate {index + 1} first."
    if tied := sum(int((each == 1).sum() > 1) for each in ranks):
        answer += f" {tied} {'has' if tied == 1 else 'have'} a tie for first place."
    return answer


def _settings_menu(lab: LabState, metrics: Sequence[str]) -> None:
    def set_metrics(keys: Sequence[str]) -> None:
        lab.set_all(_METRIC, [offered_spec(key).key for key in keys])

    def set_others(text: str) -> None:
        lab.set_all(_OTHER, filter(None, map(str.strip, text.split("\n"))))

    with st.popover("Settings", icon=":material/tune:").container(width=420):
        option_widget(TEXT_METRICS, metrics, set_metrics, key="lab:metrics")
        for option in (TOKENIZE, LANG):
            value, change = lab.get(option.name) or None, partial(lab.set, option.name)
            option_widget(option, value, change, key=f"lab:{option.name}")
        for metric in METRICS.values():
            if metric.other_references:
                label = f"The other references in the corpus of {metric.title}, one per line"
                others = "\n".join(lab.get_all(_OTHER) or metric.other_references)
                entry(st.text_area, label, others, set_others, height=190)
