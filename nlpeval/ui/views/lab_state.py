"""The BLEU lab's sentences and settings: in widgets, and in the page's address.

A link is `/bleu?ref=…&cand=…&cand=…&metric=bleu:effective=true`, and must open in every release.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from operator import setitem
from urllib.parse import urlencode

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.metrics.registry import METRICS, SettingValue, Spec, parse_spec, spell
from nlpeval.ui.widgets.binding import bound_box, bound_list
from nlpeval.ui.widgets.prose import plain

REFERENCE, CANDIDATE = "ref", "cand"
SENTENCES, CORPUS, MODE = "Sentences", "Corpus", "lab:mode"
MAX_TEXTS = 20
_MAX_ADDRESS = 8000  # Longer ones are refused by common servers.
_SENTENCE_BLEU = "bleu:effective=true"
_SETTINGS = {
    "order": "Highest order",
    "smooth": "Smoothing",
    "tokenize": "Tokenizer",
    "effective": "Effective order",
    "lowercase": "Ignore case",
}
_OPENING = {
    REFERENCE: ["A gray car on the road"],
    CANDIDATE: [
        "A car on the road",
        "A gray car in front of a house on the road",
        "on car gray the car road",
        "car car car car car car",
    ],
}


def text_key(kind: str, number: int) -> str:
    return f"lab:{kind}:{number}"


def texts(kind: str) -> list[str]:
    count = st.session_state[f"lab:{kind}"]
    return [st.session_state.get(text_key(kind, number), "") for number in range(count)]


def set_texts(kind: str, values: Sequence[str]) -> None:
    st.session_state[f"lab:{kind}"] = len(values)
    for number, text in enumerate(values):
        # A one-line box would drop a line break, and join the words around it.
        st.session_state[text_key(kind, number)] = text.replace("\n", " ").replace("\r", " ")


def open_in_lab(
    references: Sequence[str],
    candidates: Sequence[str],
    settings: Mapping[str, SettingValue] | None = None,
) -> None:
    set_texts(REFERENCE, references)
    set_texts(CANDIDATE, candidates)
    _set_settings(SENTENCES, settings or parse_spec(_SENTENCE_BLEU).settings)
    st.session_state[MODE] = SENTENCES


def _set_settings(mode: str, settings: Mapping[str, SettingValue]) -> None:
    st.session_state[f"lab:{mode}:settings"] = {name: settings[name] for name in _SETTINGS}


def start() -> None:
    """The address is read once: while someone types, it lags behind the boxes."""
    st.session_state.setdefault(MODE, SENTENCES)
    if f"lab:{CORPUS}:settings" not in st.session_state:
        _set_settings(CORPUS, parse_spec("bleu").settings)
    if f"lab:{REFERENCE}" in st.session_state:
        return
    linked = {kind: st.query_params.get_all(kind) for kind in _OPENING}
    chosen = (
        {kind: given or [""] for kind, given in linked.items()}
        if any(linked.values())
        else _OPENING
    )
    if any(len(given) > MAX_TEXTS for given in chosen.values()):
        st.warning(
            f"The link has over {MAX_TEXTS} references or candidates. The first {MAX_TEXTS} are "
            "shown."
        )
    open_in_lab(chosen[REFERENCE][:MAX_TEXTS], chosen[CANDIDATE][:MAX_TEXTS])
    try:
        spec = parse_spec(st.query_params.get("metric", _SENTENCE_BLEU))
        if spec.metric.name != "bleu" or spec.changed.keys() - _SETTINGS.keys():
            raise InputError(f"The lab takes bleu with the settings {', '.join(_SETTINGS)}.")
        _set_settings(SENTENCES, spec.settings)
    except InputError as error:
        st.warning(plain(f"The link's settings were not used. {error.message}"))


def settings(mode: str) -> Spec:
    chosen: dict[str, SettingValue] = st.session_state[f"lab:{mode}:settings"]
    with st.popover("Settings", icon=":material/tune:"):
        for name, label in _SETTINGS.items():
            key, value, change = f"lab:{mode}:{name}", chosen[name], partial(setitem, chosen, name)
            if isinstance(value, bool):
                st.toggle(label, **bound_box(key, value, change))
            else:
                offered = METRICS["bleu"].settings[name].choices or ()
                st.selectbox(label, **bound_list(key, offered, value, change))
    return parse_spec(spell("bleu", chosen))


def write_address(spec: Spec) -> bool:
    """Whether the example fits in the address."""
    parameters = {kind: texts(kind) for kind in _OPENING} | {"metric": [spec.key]}
    fits = len(urlencode(parameters, doseq=True)) <= _MAX_ADDRESS
    if {name: st.query_params.get_all(name) for name in parameters} != parameters:
        st.query_params.from_dict(parameters if fits else {})
    return fits
