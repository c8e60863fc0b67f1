"""The controls that add, edit, share and remove a failure case."""

from functools import partial

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.studies.stress import cases
from nlpeval.text.language import languages
from nlpeval.ui.labs.sharing import share_menu
from nlpeval.ui.prose import note, plain
from nlpeval.ui.state.cases import LINKED, CaseState
from nlpeval.ui.state.owner import is_owner
from nlpeval.ui.widgets.controls import button, flat, row

_TEXTS = {
    cases.REFERENCE: "References",
    cases.ACCEPTABLE: "Acceptable candidates",
    cases.WRONG: "Wrong candidates",
}
_REMARKS = {"person": "What a person would say", "why": "Why"}
_NEW_CASE = {"name": ["My case"], "lang": ["en"]}
_SAVES = "cases:saves"  # Each save gives the forms new keys, which closes and empties them.


def case_actions(state: CaseState) -> None:
    """Show the buttons for the open case."""
    key = state.key
    with share_menu(state.query()):
        note("Anyone who opens this link gets their own copy, and cannot change yours.")
    case_form("Edit", "edit", state, key)
    if key == LINKED:
        button("Keep", state.save, key, state.cases[key].fields(), **flat("bookmark_add"))
    elif key in state.stored:
        label, icon = ("Reset", "restart_alt") if key in cases.gallery() else ("Delete", "delete")
        button(label, state.remove, key, key=f"cases:remove:{key}", **flat(icon))


def case_form(label: str, icon: str, state: CaseState, key: str | None) -> None:
    """Show a menu with the form that edits the case with this key, or adds one if it is `None`."""
    case = state.cases[key] if key else None
    texts = {
        name: "\n".join(lines) for name, lines in (case.fields() if case else _NEW_CASE).items()
    }
    # A case that has changed in another tab also gets a new form.
    form = f"cases:{key}:{st.session_state.get(_SAVES, 0)}:{hash(case)}"
    menu = st.popover(label, key=f"{form}:menu", on_change="rerun", **flat(icon))
    with menu, st.form(form, border=False, width=660):
        left, right = st.columns([3, 2])
        for name, title in _TEXTS.items():
            left.text_area(f"{title}, one per line", texts.get(name, ""), 96, key=f"{form}:{name}")
        right.text_input("Name", texts["name"], cases.MAX_NAME, key=f"{form}:name")
        right.selectbox(
            "Language", dict.fromkeys([texts["lang"], *languages()]), key=f"{form}:lang"
        )
        for name, title in _REMARKS.items():
            right.text_input(title, texts.get(name, ""), cases.MAX_REMARK, key=f"{form}:{name}")
        if problem := st.session_state.pop(f"{form}:problem", None):
            st.error(plain(problem))
        with row():
            save = partial(_save, state, key, form)
            st.form_submit_button("Save" if key else "Add", type="primary", on_click=save)
            location = "on this computer" if is_owner() else "on this server, for this browser"
            note(f"Your cases are stored {location}.")


def _save(state: CaseState, key: str | None, form: str) -> None:
    entered, names = st.session_state, ("name", "lang", *_REMARKS, *_TEXTS)
    if f"{form}:name" not in entered:  # The second half of a double click.
        return
    try:
        state.save(key, {name: entered[f"{form}:{name}"].split("\n") for name in names})
        entered[_SAVES] = entered.get(_SAVES, 0) + 1
    except InputError as error:
        entered[f"{form}:problem"] = error.message
