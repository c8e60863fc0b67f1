"""One piece of a visitor's work, which is written to the store as it changes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from nlpeval.core.analysis import Analysis
from nlpeval.core.annotations import Annotations
from nlpeval.core.files import File
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request
from nlpeval.store.annotations import TagEdit
from nlpeval.store.database import StoreError
from nlpeval.ui.state.history import (
    Renamed,
    RequestEdit,
    Step,
    UndoConflict,
    describe_request,
    describe_tags,
)
from nlpeval.ui.state.owner import store

_UNDO_STEPS = 50


class Work:
    """It enters the store at its first edit or tag. Until then, its address says all.

    Another tab may change it there, so each run starts with `refresh`.
    """

    def __init__(self, first: Analysis, *, is_kept: bool) -> None:
        self._first, self._is_kept = first, is_kept
        self.is_gone = False  # Deleted elsewhere, and the visitor has not been told yet.
        self.start_afresh()

    def start_afresh(self) -> None:
        """What was stored stays there."""
        self._take(None, self._first)

    def _take(self, analysis_id: str | None, analysis: Analysis) -> None:
        self.analysis_id = analysis_id
        self.request, self.view = analysis.request, analysis.view
        self.annotations: Annotations = analysis.annotations
        self.problem = ""  # Why the request, as it is here, is not in the store.
        self._unsaved_renames: Renamed = ()
        self.undo_steps: list[Step] = []  # The latest comes last, in both.
        self.redo_steps: list[Step] = []
        self.readings: tuple[FileReading, ...] = ()  # Of the last request that could be scored.
        self.scored_systems: Sequence[str] = ()  # Those of the last run's result, if it had one.
        self.new_names: dict[str, str] = {}  # Of systems, for the addresses that Back leads to.
        self.shows_reading = False  # In place of the open tab.
        # The store has its own copies of the files. Ours stay in use while they stand for the
        # same, since all that was worked out from them is cached.
        self._stored_request, self._stored_view = analysis.request, analysis.view

    @property
    def analysis(self) -> Analysis:
        return Analysis(self.request, self.view, self.annotations)

    def open(self, analysis_id: str, stored: Analysis) -> None:
        if analysis_id != self.analysis_id:
            self._take(analysis_id, stored)

    def refresh(self) -> None:
        if self.analysis_id is None:
            return
        if (stored := store().load(self.analysis_id)) is None:
            self.start_afresh()
            self.is_gone = True
            return
        self.annotations = stored.annotations
        if stored.request != self._stored_request and not self.problem:
            self.request = self._stored_request = stored.request

    def tags(self) -> list[str]:
        """In the order of their first use, which gives each its key."""
        return [] if self.analysis_id is None else store().tags(self.analysis_id)

    def stored_id(self) -> str:
        if self.analysis_id is None:
            analysis_id = store().create(self.analysis)
            self._stored_request = (store().load(analysis_id) or self.analysis).request
            self.analysis_id, self._stored_view, self.problem = analysis_id, self.view, ""
        return self.analysis_id

    def keep(self, file: File) -> File:
        """An upload, moved out of memory if the store can take it. If not, `edit` says why."""
        try:
            return store().keep(self.stored_id(), file)
        except StoreError:
            return file

    def edit(self, change: Callable[[Request], Request], renamed: Renamed = ()) -> None:
        if change(self.request) != self.request:
            edit = self._apply(change, renamed)
            self._record(Step(describe_request(edit), edit))

    def edit_tags(self, edit: TagEdit) -> None:
        made = store().edit_tags(self.stored_id(), edit)
        if made.added or made.removed:  # The browser may send a change twice.
            self._record(Step(describe_tags(made), made))

    def _record(self, step: Step) -> None:
        self.undo_steps, self.redo_steps = [*self.undo_steps[-_UNDO_STEPS:], step], []

    def undo(self) -> None:
        self._revert_last(self.undo_steps, inverses=self.redo_steps)

    def redo(self) -> None:
        self._revert_last(self.redo_steps, inverses=self.undo_steps)

    def _revert_last(self, steps: list[Step], *, inverses: list[Step]) -> None:
        if not steps:  # The second half of a double click.
            return
        try:
            inverses.append(Step(steps[-1].name, self._revert(steps[-1].edit)))
        except UndoConflict:
            steps.pop()  # Else it would block the steps before it.
            raise
        steps.pop()

    def _revert(self, edit: RequestEdit | TagEdit) -> RequestEdit | TagEdit:
        """Take back an edit, and what it did to the view. Return the edit that this makes."""
        if isinstance(edit, TagEdit):
            return store().edit_tags(self.stored_id(), TagEdit(edit.removed, edit.added))
        inverse = self._apply(edit.revert, [(new, old) for old, new in reversed(edit.renamed)])
        self.view = replace(edit.view, tabs=self.view.tabs, choices=self.view.choices)
        return inverse

    def retry(self) -> None:
        self._apply(lambda request: request)

    def _apply(self, change: Callable[[Request], Request], renamed: Renamed = ()) -> RequestEdit:
        """Change the latest request. If it cannot be stored, the change still holds in this tab."""
        before, after = self.request, change(self.request)
        stored_before, stored_after = before, after

        def of_the_latest(stored: Request) -> Request:
            nonlocal before, after, stored_before
            if not self.problem:
                stored_before = stored
                if stored != self._stored_request:  # Another tab has changed it.
                    before, after = stored, change(stored)
            return after

        if self._is_kept:
            renames = [*self._unsaved_renames, *renamed]
            try:
                stored_after = store().edit_request(self.stored_id(), of_the_latest, renames)
                self._stored_request, self.problem, self._unsaved_renames = stored_after, "", ()
            except StoreError as error:
                stored_before, stored_after, self.problem = before, after, error.message
                self._unsaved_renames = renames
        self.request = after
        return RequestEdit(
            before=before,
            after=after,
            stored_before=stored_before,
            stored_after=stored_after,
            view=self.view,
            renamed=renamed,
        )

    def save_view(self) -> None:
        """The address has it too, so a failure here loses nothing."""
        if self.analysis_id is not None and self.view != self._stored_view:
            try:
                store().set_view(self.analysis_id, self.view)
            except StoreError:
                return
            self._stored_view = self.view

    def delete(self) -> None:
        if self.analysis_id is not None:
            store().delete(self.analysis_id)
        self.start_afresh()
