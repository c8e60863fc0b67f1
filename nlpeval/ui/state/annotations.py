"""Stores the changes to tags and notes that `outbox.js` sends from the browser."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from nlpeval.core.notices import InputError
from nlpeval.store.analyses import UnknownAnalysis
from nlpeval.store.annotations import Tag, TagEdit
from nlpeval.ui.scripts import run_hidden_script
from nlpeval.ui.state.owner import store
from nlpeval.ui.state.session import PageState, address, session
from nlpeval.ui.state.workspace import Workspace


def receive_annotations() -> None:
    """Receive edits to tags and notes from the browser, and confirm the ones that were stored.

    Call it after the page is drawn, so that the example cards show an edit before it is confirmed.
    """
    receipt = PageState.named("outbox")
    data = {"done": list(map(int, receipt.get_all("done"))), "problem": receipt.get("problem")}
    run_hidden_script("outbox", data, key="outbox", changes=_store_all)


def _store_all(changes: Sequence[Mapping[str, Any]]) -> None:
    done, problem = [], ""
    for change in changes:
        try:
            with suppress(UnknownAnalysis):  # The analysis was deleted, and the page says so.
                _store(change)
            done.append(str(change["number"]))
        except InputError as error:
            problem = error.message
    PageState.named("outbox").values = {"done": done, "problem": [problem]}


def _store(change: Mapping[str, Any]) -> None:
    state = session().states.get(str(change["work"]))
    workspace = state if isinstance(state, Workspace) else None
    if change.get("analysis"):
        analysis_id = str(change["analysis"])
    elif workspace:  # The first tag or note on a sample stores the sample.
        analysis_id, address().has_changes = workspace.stored_id(), True
    else:
        raise InputError("Go back to the page of this example, and make the change again.")
    example = str(change["example"])
    if "note" in change:
        seen = list(map(str, change["seen"]))
        store().set_note(analysis_id, example, str(change["note"]), in_place_of=seen)
        return
    tag = Tag(example, str(change["tag"]), str(change.get("system", "")))
    # A card also shows the tags that belong to no system, so removing a tag removes both kinds.
    edit = TagEdit([tag]) if change["isOn"] else TagEdit(removed=[tag, tag._replace(system="")])
    if workspace and workspace.analysis_id == analysis_id:
        workspace.edit_tags(edit)
    else:  # The tab has moved on to another analysis, whose Undo must not change this one.
        store().edit_tags(analysis_id, edit)
