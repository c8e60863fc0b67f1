"""The BLEU lab's settings. A link spells them as `metric=bleu:order=2`."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.metrics.registry import METRICS, SettingValue, Spec, parse_spec, spell
from nlpeval.reporting.html import marks
from nlpeval.ui.widgets.binding import bound_box, bound_list

_LABELS = {
    "order": "Highest order",
    "smooth": "Smoothing",
    "tokenize": "Tokenizer",
    "effective": "Effective order",
    "lowercase": "Ignore case",
}


def lab_spec(spelling: str) -> Spec:
    spec = parse_spec(spelling)
    if spec.metric.name != "bleu" or spec.changed.keys() - _LABELS.keys():
        raise InputError(f"The lab takes bleu with the settings {', '.join(_LABELS)}.")
    return spec


def settings_menu(spec: Spec, usual: Spec, change: Callable[[str], None], *, key: str) -> None:
    """Beside it stands what differs from the `usual`. `change` is given the new spelling."""
    chosen = {name: spec.settings[name] for name in _LABELS}

    def set_one(name: str, value: SettingValue) -> None:
        change(spell("bleu", {**chosen, name: value}))

    with st.popover("Settings", icon=":material/tune:"):
        for name, value in chosen.items():
            label, box_key, on_change = _LABELS[name], f"{key}:{name}", partial(set_one, name)
            if isinstance(value, bool):
                st.toggle(label, **bound_box(box_key, value, on_change))
            else:
                offered = METRICS["bleu"].settings[name].choices or ()
                st.selectbox(label, **bound_list(box_key, offered, value, on_change))
    changes = [
        _said(name, value) for name, value in chosen.items() if value != usual.settings[name]
    ]
    if changes:
        st.html(marks.warning(f"Changed: {', '.join(changes)}."))
        st.button("Reset", key=f"{key}:reset", type="tertiary", on_click=change, args=(usual.key,))


def _said(name: str, value: SettingValue) -> str:
    if isinstance(value, bool):
        value = "on" if value else "off"
    return f"{_LABELS[name].lower()} {value}"
