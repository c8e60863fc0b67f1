"""The state of an analysis page: the request, the view, and the tags and notes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import streamlit as st

from nlpeval.core.evaluation import Evaluation
from nlpeval.core.files import Data
from nlpeval.core.notices import InputError
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Inputs, Request
from nlpeval.core.view import Condition, Relation, Selection, View, selection_text
from nlpeval.reporting.results.result import AnyResult
from nlpeval.reporting.results.scores import Scores
from nlpeval.store.address import KEYS as VIEW_KEYS
from nlpeval.store.address import view_from_query, view_to_query
from nlpeval.store.annotations import TagEdit
from nlpeval.store.contents import check_copies
from nlpeval.store.database import StoreError
from nlpeval.store.saved.analysis import Analysis
from nlpeval.tasks.editing import asking_again
from nlpeval.tasks.registry import TASKS
from nlpeval.ui.prose import plain
from nlpeval.ui.state import results
from nlpeval.ui.state.address import ANALYSIS, Query
from nlpeval.ui.state.changes import Renames, describe_change, describe_tag_change, without_change
from nlpeval.ui.state.history import History, Revert
from nlpeval.ui.state.owner import store
from nlpeval.ui.state.session import PageState
from nlpeval.utils.wording import quoted

Edit = Callable[[Request], Request]


class Workspace(PageState):
    """One analysis, which is written to the store from its first edit or tag onwards.

    Another tab may change the stored analysis, so each run calls `refresh`. The `values` are the
    parameters that name the workspace's data source in the address.

    Attributes:
        initial: The analysis before any edit, such as a sample.
        fixed: Files and options that the open page sets itself. They are not stored.
        is_default: Whether an address with no parameters leads to this workspace.
        is_pasted: Whether the texts are typed into boxes, and not uploaded.
        is_missing: Whether the stored analysis was not found, and the user is still to be told.
        analysis_id: The id in the store, or `None` while nothing is stored.
        own_request: The request without what is `fixed`.
        save_error: Why the last edit could not be stored, if it could not.
        readings: How the files were read, when the request was last scored without an error.
        scored_systems: The systems in the current result. Empty if there is no result.
        new_names: Each renamed system's current name, for the old addresses that Back leads to.
        shows_reading: Whether "How the files were read" is shown in place of the open tab.
    """

    def __init__(self, name: str, initial: Analysis) -> None:
        super().__init__(name)
        self.task, self.initial, self.fixed = TASKS[initial.request.task], initial, Inputs()
        self.is_default = self.is_pasted = self.is_missing = False
        self.start_new()

    def start_new(self) -> None:
        """Go back to the initial analysis. What was stored stays in the store."""
        self.load(None, self.initial)

    def load(self, analysis_id: str | None, analysis: Analysis) -> None:
        """Switch to another analysis, and forget the history of this one."""
        self.analysis_id, self.own_request = analysis_id, analysis.request
        self.view = self._stored_view = analysis.view
        self.annotations, self.history = analysis.annotations, History()
        self.save_error, self.shows_reading = "", False
        self.readings: Sequence[FileReading] = ()
        self.scored_systems: Sequence[str] = ()
        self.new_names: dict[str, str] = {}
        self._unsaved_renames: Renames = ()
        self._originals: dict[Data, Data] = {}  # By the store's copy of each file.

    def key(self, *parts: object) -> str:
        """Return a key for one of this workspace's widgets."""
        return ":".join(map(str, (self.name, *parts)))

    @property
    def request(self) -> Request:
        """The request that is scored, which includes what the page has fixed."""
        own, fixed = self.own_request, self.fixed
        files, options = {**own.files, **fixed.files}, {**own.options, **fixed.options}
        return replace(own, files=files, options=options)

    @property
    def analysis(self) -> Analysis:
        """Everything that is stored or saved."""
        return Analysis(self.own_request, self.view, self.annotations)

    @property
    def system_names(self) -> Sequence[str]:
        """The names of the scored systems or, if there is no result yet, of the requested ones."""
        return self.scored_systems or [system.name for system in self.own_request.systems]

    @property
    def can_be_stored(self) -> bool:
        """Whether edits are stored. False if the page generates its own input files."""
        return not self.fixed.files

    @property
    def takes_uploads(self) -> bool:
        """Whether the user can add files."""
        return self.can_be_stored and not self.is_pasted

    def result(self) -> AnyResult:
        """Score the request, and drop any conditions of the selection that no longer apply."""
        try:
            check_copies(self.request)
            result = replace(results.run(self.request), annotations=self.annotations)
        except InputError:
            self.scored_systems = ()
            raise
        if isinstance(result.rows, Evaluation):
            self.scored_systems = result.rows.system_names
        self.readings = result.rows.readings
        whole, selection = result.under(self.view.selecting(())), self.view.selection
        if outdated := tuple(each for each in selection if not _applies(each, whole)):
            condition = quoted(selection_text(outdated))
            st.toast(plain(f"The filter {condition} no longer applies, so it was removed."))
            self.select(tuple(each for each in selection if each not in outdated))
        return result.under(self.view)

    # The address.

    def query(self) -> Query:
        """Return the parameters of the address that leads to this analysis and its view."""
        if self.analysis_id is None:
            view = {} if self.view == self.initial.view else view_to_query(self.view)
            return view if self.is_default else {**self.values, **view}
        # An id without any view would mean the view that was stored last.
        view = view_to_query(self.view) or {"page": ["1"]}
        return {ANALYSIS: [self.analysis_id], **self.values, **view}

    def read_address(self, query: Query) -> None:
        """Open the stored analysis and the view that an address names."""
        view = self.initial.view
        for analysis_id in query.get(ANALYSIS, ())[:1]:
            stored = store().load(analysis_id)
            if stored is None or stored.request.task != self.task.name:
                self.is_missing = True
                continue
            if analysis_id != self.analysis_id:
                self.load(analysis_id, stored)
            view = replace(stored.view, tabs=stored.view.tabs or view.tabs)
        if query.keys() & set(VIEW_KEYS):
            view = view_from_query(query)
        names = {old: new for old, new in self.new_names.items() if not self.request.system(old)}
        self.view, self.shows_reading = view.renamed(names), False

    # The store.

    def refresh(self) -> None:
        """Take in the changes that other tabs have stored."""
        if self.analysis_id is None:
            return
        if (stored := store().load(self.analysis_id)) is None:
            self.start_new()
            self.is_missing = True
            return
        self.annotations = stored.annotations
        self.own_request = self._latest(stored.request)

    def stored_id(self) -> str:
        """Return the analysis's id in the store, and store it first if necessary."""
        if self.analysis_id is None:
            self.analysis_id = store().create(self.analysis)
            self._stored_view, self.save_error = self.view, ""
            self._note_copies((store().load(self.analysis_id) or self.analysis).request)
        return self.analysis_id

    def save_view(self) -> None:
        """Store the view. The address has it too, so a failure here loses nothing."""
        if self.analysis_id is not None and self.view != self._stored_view:
            with suppress(StoreError):
                store().set_view(self.analysis_id, self.view)
                self._stored_view = self.view

    def delete(self) -> None:
        """Delete the analysis from the store, and start a new one."""
        if self.analysis_id is not None:
            store().delete(self.analysis_id)
        self.start_new()

    def _note_copies(self, stored: Request) -> None:
        """Record the original file behind each of the store's copies in `stored`."""
        own = self.own_request
        for copy, original in zip((stored, *stored.systems), (own, *own.systems), strict=True):
            for slot, files in copy.files.items():
                self._originals.update(zip(files, original.files[slot], strict=True))

    def _latest(self, stored: Request) -> Request:
        """Return the most recent version of the request.

        That is `stored`, unless this tab has an edit that could not be saved. The store's copies of
        files are swapped for the original files, so that cached results can be reused.
        """
        if self.save_error:
            return self.own_request
        return stored.with_each_slot(lambda _, files: map(self._originals.get, files, files))

    # Changes that can be undone.

    def edit(self, change: Edit, renames: Renames = ()) -> None:
        """Change the request. `renames` lists the systems that this renames, so tags can follow."""
        if change(self.own_request) != self.own_request:
            before, revert = self._apply(lambda old: asking_again(old, change(old)), renames)
            self.history.record(describe_change(before, self.own_request, renames), revert)

    def save_again(self) -> None:
        """Try again to store an edit that could not be stored."""
        self._apply(lambda request: request, ())

    def _apply(self, change: Edit, renames: Renames) -> tuple[Request, Revert]:
        """Change the latest request, and return that request and a function to undo the change.

        If the store refuses the change, it still holds in this tab.
        """
        before, after = self.own_request, change(self.own_request)

        def change_latest(stored: Request) -> Request:
            nonlocal before, after
            before = self._latest(stored)
            after = change(before)
            return after

        try:
            if self.can_be_stored:
                unsaved = [*self._unsaved_renames, *renames]
                stored = store().edit_request(self.stored_id(), change_latest, unsaved)
                self.own_request, self.save_error, self._unsaved_renames = after, "", ()
                self._note_copies(stored)
        except StoreError as error:
            self.save_error, self._unsaved_renames = error.message, unsaved
        self.own_request = after
        undo = partial(without_change, before=before, after=after)
        names_back = [(new, old) for old, new in reversed(renames)]
        return before, partial(self._revert, undo, names_back, self.view)

    def _revert(self, undo: Edit, renames: Renames, earlier_view: View) -> Revert:
        """Undo a change to the request and its effect on the view. The open tab stays open."""
        _, redo = self._apply(undo, renames)
        self.view = replace(earlier_view, tabs=self.view.tabs, choices=self.view.choices)
        return redo

    def edit_tags(self, edit: TagEdit) -> None:
        """Add and remove tags."""
        made = store().edit_tags(self.stored_id(), edit)
        if made.added or made.removed:  # The browser may send a change twice.
            self.history.record(describe_tag_change(made), partial(self._revert_tags, made))

    def _revert_tags(self, edit: TagEdit) -> Revert:
        made = store().edit_tags(self.stored_id(), TagEdit(edit.removed, edit.added))
        return partial(self._revert_tags, made)

    # Changes to the view.

    def change_view(self, **fields: Any) -> None:
        """Set fields of the view."""
        self.view = replace(self.view, **fields)

    def set_in_view(self, field: Literal["metric", "system", "baseline"], name: str) -> None:
        """Select the metric, the system or the baseline that the page shows."""
        self.change_view(**{field: name})

    def select(self, selection: Selection) -> None:
        """Show only the examples that meet all these conditions."""
        self.view = self.view.selecting(selection)

    def open_tab(self, name: str) -> None:
        """Open a tab of the analysis page.

        If the user selected examples by clicking the previous tab's chart, that selection stays, as
        an ordinary filter.
        """
        self.shows_reading = False
        self.change_view(tabs=(name,), picked=(), order=None, page=1)

    def toggle_reading(self) -> None:
        """Show or hide "How the files were read"."""
        self.shows_reading = not self.shows_reading


def _applies(condition: Condition, result: AnyResult) -> bool:
    """Return whether a filter condition is still valid for this result.

    It is not if its system or feature is gone, or if it compares the baseline with itself.
    """
    baseline = result.focus.baseline.name if isinstance(result, Scores) else None
    if condition.relation is Relation.CHANGED and condition.system == baseline:
        return False
    try:
        result.meeting((condition,))
    except InputError:
        return False
    return True
