"""A visitor's own copy of the failure cases: choosing, editing and adding."""

from dataclasses import replace

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.core.wording import distinct
from nlpeval.studies.stress import contrasts
from nlpeval.studies.stress.contrasts import Case, Contrast
from nlpeval.text.language import languages
from nlpeval.ui.widgets.controls import KEPT, filled_lines, pick

_CHOSEN = "cases:chosen"
_FIELDS = {
    "references": "References",
    "acceptable": "Acceptable candidates",
    "wrong": "Wrong candidates",
}
_MAX_CHARACTERS = 5000


def gallery() -> list[Case]:
    cases: list[Case] = st.session_state.setdefault("cases", list(contrasts.gallery()))
    return cases


def open_case(name: str) -> None:
    st.session_state[_CHOSEN] = name


def choose() -> Case:
    names = [case.contrast.phenomenon for case in gallery()]
    number = names.index(st.selectbox("Case", names, key=_CHOSEN, width=260, **KEPT))
    with st.popover("Edit", icon=":material/edit:"):
        _form(number, gallery()[number])
    with st.popover("Add a case", icon=":material/add:"):
        _form(len(names), None)
    return gallery()[number]


def _form(number: int, case: Case | None) -> None:
    key = f"cases:{number}:{case is None}"
    with st.container(width=560):
        if case is None:
            st.text_input("Name", "My case", key=f"{key}:name", max_chars=30, **KEPT)
        for field, label in _FIELDS.items():
            text = "\n".join(getattr(case.contrast, field)) if case else ""
            st.text_area(
                f"{label}, one a line",
                text,
                key=f"{key}:{field}",
                height=90,
                max_chars=_MAX_CHARACTERS,
                **KEPT,
            )
        pick("Language", languages(), f"{key}:lang", default=case.lang if case else "en")
        st.button(
            "Apply" if case else "Add",
            f"{key}:save",
            type="primary",
            on_click=_save,
            args=(number, case, key),
        )
        if problem := st.session_state.pop(f"{key}:problem", None):
            st.error(problem)


def _save(number: int, case: Case | None, key: str) -> None:
    state = st.session_state
    if case is None:
        taken = [each.contrast.phenomenon for each in gallery()]
        name = distinct([*taken, state[f"{key}:name"].strip() or "My case"])[-1]
    else:
        name = case.contrast.phenomenon
    references, acceptable, wrong = (filled_lines(state[f"{key}:{field}"]) for field in _FIELDS)
    try:
        contrast = Contrast(name, references, acceptable, wrong)
    except InputError as error:
        state[f"{key}:problem"] = error.message
        return
    saved = replace(case or Case(contrast), contrast=contrast, lang=state[f"{key}:lang"])
    gallery()[number : number + 1] = [saved]  # Past the end, this adds it.
    open_case(name)
