"""Stores the changes to tags and notes that `outbox.js` sends."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.store.analyses import UnknownAnalysis
from nlpeval.store.annotations import Tag, TagEdit
from nlpeval.ui.scripts import component
from nlpeval.ui.state import address
from nlpeval.ui.state.owner import store
from nlpeval.ui.state.work import Work

_KEY, _RECEIPT = "outbox", "outbox:receipt"


def outbox() -> None:
    """Call after the page, so that the cards have a change before they hear that it is done."""
    done, problem = st.session_state.get(_RECEIPT, ([], ""))
    data = {"done": done, "problem": problem}
    component("outbox.js")(key=_KEY, data=data, on_changes_change=_store_changes)


def _store_changes() -> None:
    done, problem = [], ""
    # A change of page at the same moment wipes what was sent. It then comes again.
    for change in st.session_state.get(_KEY, {}).get("changes") or ():
        try:
            _store(change)
        except UnknownAnalysis:  # There is nothing left to add it to, and the page says so.
            pass
        except InputError as error:
            problem = error.message
            continue
        done.append(change["number"])
    st.session_state[_RECEIPT] = done, problem


def _store(change: Mapping[str, Any]) -> None:
    analysis_id, example = _analysis_of(change), str(change["example"])
    if "note" in change:
        seen = list(map(str, change["seen"]))
        store().set_note(analysis_id, example, str(change["note"]), in_place_of=seen)
        return
    tag = Tag(example, str(change["tag"]), str(change.get("system", "")))
    # A card also shows the tags that belong to no system.
    edit = TagEdit([tag]) if change["isOn"] else TagEdit(removed=[tag, tag._replace(system="")])
    work = st.session_state.get(str(change["work"]))
    if isinstance(work, Work) and work.analysis_id == analysis_id:
        work.edit_tags(edit)
    else:  # The tab has moved on to another analysis, whose Undo must not change this one.
        store().edit_tags(analysis_id, edit)


def _analysis_of(change: Mapping[str, Any]) -> str:
    """The first tag on a sample is what stores it."""
    if change.get("analysis"):
        return str(change["analysis"])
    if not isinstance(work := st.session_state.get(str(change["work"])), Work):
        raise InputError("Go back to its page, and change it again.")
    address.note_change()
    return work.stored_id()
