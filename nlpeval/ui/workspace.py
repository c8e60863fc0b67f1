"""What a visitor has asked of one task, and is looking at. Widgets show it and change it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import streamlit as st

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.options import COLUMNS, Option, Slot
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Inputs, Request
from nlpeval.core.view import Condition, Relation, Selection, View
from nlpeval.reporting.result import AnyResult
from nlpeval.reporting.sections import Link
from nlpeval.tasks import editing
from nlpeval.tasks.arguments import with_system_option
from nlpeval.tasks.registry import AnyTask
from nlpeval.ui import results

T = TypeVar("T")


@dataclass
class _State:
    request: Request
    view: View
    earlier: list[tuple[Request, View]] = field(default_factory=list)  # Before each edit.
    readings: Sequence[FileReading] = ()  # Of the last request that could be scored.
    shows_reading: bool = False  # In place of the open tab.
    chart_version: int = 0  # Rises when the marks that charts have lit are out of date.


@dataclass(frozen=True, kw_only=True)
class Workspace:
    """A handle on a request and a view, which live in the visitor's session under `name`."""

    name: str
    task: AnyTask
    first_request: Request
    first_view: View = field(default_factory=View)
    fixed: Inputs = field(default_factory=Inputs)  # What the page itself sets.
    is_pasted: bool = False

    @property
    def _state(self) -> _State:
        fresh = _State(self.first_request, self.first_view)
        state: _State = st.session_state.setdefault(self.key("state"), fresh)
        return state

    def key(self, *parts: object) -> str:
        """A key for one of its widgets."""
        return ":".join(map(str, (self.name, *parts)))

    @property
    def request(self) -> Request:
        request = self._state.request
        return replace(
            request,
            files={**request.files, **self.fixed.files},
            options={**request.options, **self.fixed.options},
        )

    @property
    def view(self) -> View:
        return self._state.view

    @property
    def chart_version(self) -> int:
        return self._state.chart_version

    @property
    def readings(self) -> list[FileReading]:
        """Of the files that are still there. They outlast a choice of columns that fails."""
        names = {file.name for file in self.request.all_files() if isinstance(file, File)}
        return [each for each in self._state.readings if each.name.startswith(tuple(names))]

    @property
    def shows_reading(self) -> bool:
        return self._state.shows_reading

    @property
    def can_undo(self) -> bool:
        return bool(self._state.earlier)

    @property
    def takes_uploads(self) -> bool:
        return not self.is_pasted and not self.fixed.files

    def fixing(self, inputs: Inputs) -> Self:
        return replace(self, fixed=inputs)

    def result(self) -> AnyResult:
        """The request's result under the view, less any conditions that no longer apply."""
        result = results.run(self.task, self.request)
        self._state.readings = result.rows.readings
        selection = tuple(each for each in self.view.selection if _applies(each, result))
        if selection != self.view.selection:
            self.select(selection)
        return result.under(self.view)

    # Changes to the request.

    def edit(self, change: Callable[[Request], Request]) -> None:
        state = self._state
        if (changed := change(state.request)) != state.request:
            state.earlier.append((state.request, state.view))
            state.request = changed

    def undo(self) -> None:
        """Take back the last edit, and what it did to the view. The open tab stays."""
        state = self._state
        if state.earlier:
            state.request, view = state.earlier.pop()
            self.look(replace(view, tabs=self.view.tabs, choices=self.view.choices))
            state.chart_version += 1

    def set_option(self, option: Option[T], value: T, system: str | None = None) -> None:
        """For one system, if it has files of its own; else for all."""
        self.set_for_each(option, {system: value})

    def set_for_each(self, option: Option[T], values: Mapping[str | None, T]) -> None:
        def change(request: Request) -> Request:
            for system, value in values.items():
                if system is not None and request.system(system):
                    request = with_system_option(request, system, option, value)
                else:
                    request = request.with_option(option, value)
            return request

        self.edit(change)

    def choose_columns(self, role: str, names: Sequence[str], system: str | None = None) -> None:
        """With no names, the role goes back to the usual ones."""
        owner = self.request.system(system) or self.request
        others = {each: kept for each, kept in owner.get(COLUMNS).items() if each != role}
        self.set_option(COLUMNS, {**others, role: tuple(names)} if names else others, system)

    def is_outputs(self, slot: Slot) -> bool:
        return slot in self.task.system_slots[:1]

    def files(self, slot: Slot, system: str | None = None) -> list[File]:
        """What is in a slot of the request, or of one system."""
        if self.is_outputs(slot):
            return editing.output_files(self.task, self.request)
        owner = self.request.system(system) or self.request
        return [file for file in owner.files_in(slot) if isinstance(file, File)]

    def add_files(self, slot: Slot, files: Sequence[File], system: str | None = None) -> None:
        if self.is_outputs(slot):
            grown = editing.with_outputs(self.task, self._state.request, files)
            names = editing.shorter_names(self.task, self._state.request, grown)
            self.edit(lambda _: editing.renamed(grown, names))
            self.look(self.view.renamed(names))
        else:
            kept = self.files(slot, system) if slot.several else []
            self.set_files(slot, list(dict.fromkeys([*kept, *files])), system)

    def remove_file(self, slot: Slot, file: File, system: str | None = None) -> None:
        if self.is_outputs(slot):
            self.edit(lambda request: editing.without_output(self.task, request, file))
        else:
            self.set_files(
                slot, [each for each in self.files(slot, system) if each != file], system
            )

    def set_files(self, slot: Slot, files: Sequence[File], system: str | None = None) -> None:
        if owner := self.request.system(system):
            changed = owner.with_files(slot, *files)
            self.edit(lambda request: request.with_system(changed.name, changed))
        else:
            self.edit(lambda request: request.with_files(slot, *files))

    def rename(self, names: Mapping[str, str]) -> None:
        self.edit(lambda request: editing.renamed(request, names))
        self.look(self.view.renamed(names))

    # Changes to the view.

    def look(self, view: View) -> None:
        self._state.view = view

    def show_reading(self, is_shown: bool) -> None:
        self._state.shows_reading = is_shown

    def open_tab(self, name: str) -> None:
        self.show_reading(False)
        self.look(replace(self.view, tabs=(name,)))

    def select(self, selection: Selection) -> None:
        self.look(replace(self.view, selection=tuple(dict.fromkeys(selection))))
        self._state.chart_version += 1

    def follow(self, link: Link) -> None:
        """A click's conditions take the place of all but the search."""
        search = (each for each in self.view.selection if each.relation is Relation.MENTIONS)
        selection, metric = (*link.selection, *search), link.metric or self.view.metric
        self.look(replace(self.view, selection=selection, metric=metric))


def _applies(condition: Condition, result: AnyResult) -> bool:
    """False once its system or its feature is gone."""
    try:
        result.under(View(selection=(condition,))).selected()
    except InputError:
        return False
    return True
