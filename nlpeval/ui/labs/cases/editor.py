"""Choosing a failure case, and editing, adding, sharing and removing one."""

from functools import partial

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.studies.stress import cases
from nlpeval.studies.stress.cases import Case
from nlpeval.text.language import languages
from nlpeval.ui.labs.sharing import share_menu
from nlpeval.ui.state.casework import LINKED, PATH, SUMMARY, Casework
from nlpeval.ui.state.owner import is_owner
from nlpeval.ui.widgets.binding import bound_buttons
from nlpeval.ui.widgets.controls import action
from nlpeval.ui.widgets.prose import note, plain
from nlpeval.utils.wording import quoted

_SIDES = {
    cases.REFERENCE: "References",
    cases.ACCEPTABLE: "Acceptable candidates",
    cases.WRONG: "Wrong candidates",
}
_REMARKS = {"person": "What a person would say", "why": "Why"}
_SAVES = "cases:saves"  # Each gives the forms new keys, which closes and empties them.


def choose(work: Casework) -> None:
    labels = {key: plain(name) for key, name in work.names.items()}
    labels[SUMMARY] = ":material/grid_on: All cases"
    st.pills(
        "Case",
        list(labels),
        required=True,
        format_func=labels.__getitem__,
        label_visibility="collapsed",
        wrap=True,
        **bound_buttons("cases:chosen", work.key, work.open),
    )


def add_menu(work: Casework) -> None:
    _form_menu("Add a case", "add", work, None)
    if work.removed:
        key, case = work.removed[-1]
        verb = "resetting" if key in cases.gallery() else "deleting"
        action(
            plain(f"Undo {verb} {quoted(case.name)}"), "undo", work.undo_removal, key="cases:undo"
        )


def actions(work: Casework) -> None:
    """On the case that is open."""
    key = work.key
    with share_menu(PATH, work.query()):
        note("Whoever opens this link can change only their own copy.")
    _form_menu("Edit", "edit", work, key)
    if key == LINKED:
        keep = partial(work.save, key, work.cases[key].fields())
        action("Keep", "bookmark_add", keep, key="cases:keep")
    elif key in work.stored:
        label, icon = ("Reset", "restart_alt") if key in cases.gallery() else ("Delete", "delete")
        action(label, icon, partial(work.remove, key), key=f"cases:remove:{key}")


def _form_menu(label: str, icon: str, work: Casework, key: str | None) -> None:
    case = work.cases[key] if key else None
    # A case that has changed elsewhere gets a new form too.
    form = f"cases:{key}:{st.session_state.get(_SAVES, 0)}:{hash(case)}"
    menu = st.popover(
        label, icon=f":material/{icon}:", type="tertiary", key=f"{form}:menu", on_change="rerun"
    )
    with menu, st.form(form, border=False, width=660):
        _fields(case, form)
        if problem := st.session_state.pop(f"{form}:problem", None):
            st.error(plain(problem))
        with st.container(horizontal=True, vertical_alignment="center"):
            save = partial(_save, work, key, form)
            st.form_submit_button("Save" if key else "Add", type="primary", on_click=save)
            where = "on this computer" if is_owner() else "on this server, for this browser"
            note(f"Your cases are kept {where}.")


def _fields(case: Case | None, form: str) -> None:
    fields = case.fields() if case else {"name": ["My case"], "lang": ["en"]}

    def text(name: str) -> str:
        return "\n".join(fields.get(name, ()))

    left, right = st.columns([3, 2])
    for name, label in _SIDES.items():
        left.text_area(f"{label}, one a line", text(name), key=f"{form}:{name}", height=96)
    with right:
        st.text_input("Name", text("name"), key=f"{form}:name", max_chars=cases.MAX_NAME)
        offered = list(dict.fromkeys([text("lang"), *languages()]))
        st.selectbox("Language", offered, key=f"{form}:lang")
        for name, label in _REMARKS.items():
            st.text_input(label, text(name), key=f"{form}:{name}", max_chars=cases.MAX_REMARK)


def _save(work: Casework, key: str | None, form: str) -> None:
    state, names = st.session_state, ("name", "lang", *_REMARKS, *_SIDES)
    if f"{form}:name" not in state:  # The second half of a double click.
        return
    try:
        work.save(key, {name: state[f"{form}:{name}"].split("\n") for name in names})
    except InputError as error:
        state[f"{form}:problem"] = error.message
    else:
        state[_SAVES] = state.get(_SAVES, 0) + 1
