"""The BLEU lab's menu of settings. A link writes them as `bleu:order=2`."""

from functools import partial

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.metrics.registry import METRICS, SettingValue, Spec, parse_spec, spell
from nlpeval.ui.prose import showing_errors, warning
from nlpeval.ui.state.session import PageState
from nlpeval.ui.widgets.controls import button, dropdown, entry

_LABELS = {
    "order": "Longest n-gram",
    "smooth": "Smoothing",
    "tokenize": "Tokenizer",
    "effective": "Effective order",
    "lowercase": "Ignore case",
}
_EFFECTIVE_HELP = "Leave out the n-gram lengths that the candidate is too short to have."


def chosen_settings(state: PageState, name: str, default: str) -> Spec:
    """Return the BLEU settings stored under `name`. If they are invalid, warn and use `default`."""
    with showing_errors(st.warning, "The link's settings were not used."):
        spec = parse_spec(next(reversed(state.get_all(name)), default))
        if spec.metric.name == "bleu" and spec.changed.keys() <= _LABELS.keys():
            return spec
        settings = ", ".join(_LABELS)
        raise InputError(f"This lab supports only BLEU, and only these settings: {settings}.")
    return parse_spec(default)


def settings_menu(state: PageState, name: str, spec: Spec, default: str) -> None:
    """Show the menu, and beside it the settings that differ from the default."""
    chosen = {setting: spec.settings[setting] for setting in _LABELS}

    def change(setting: str, value: SettingValue) -> None:
        state.set(name, spell("bleu", {**chosen, setting: value}))

    changes = []
    with st.popover("Settings", icon=":material/tune:"):
        for setting, value in chosen.items():
            label, shown, set_value = _LABELS[setting], value, partial(change, setting)
            if isinstance(value, bool):
                hint = _EFFECTIVE_HELP if setting == "effective" else None
                entry(st.toggle, label, value, set_value, help=hint)
                shown = "on" if value else "off"
            else:
                dropdown(label, METRICS["bleu"].settings[setting].choices or (), value, set_value)
            if value != parse_spec(default).settings[setting]:
                changes.append(f"{label.lower()} {shown}")
    if changes:
        warning(f"Changed: {', '.join(changes)}.")
        button("Reset", state.set, name, None, type="tertiary")
