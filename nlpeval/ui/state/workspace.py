"""What a visitor has asked of one task, and is looking at. Widgets show it and change it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self, TypeVar

import streamlit as st

from nlpeval.core.analysis import Analysis
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.options import COLUMNS, Option, Slot, as_list
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Inputs, Request
from nlpeval.core.view import Condition, Relation, Selection, View, selection_text
from nlpeval.inputs.systems import renaming as table_systems
from nlpeval.reporting.results.result import AnyResult
from nlpeval.reporting.results.scores import Scores
from nlpeval.reporting.sections import ViewLink
from nlpeval.reporting.tabs.sets import SETS
from nlpeval.store.address import view_to_query
from nlpeval.store.contents import check_copies
from nlpeval.tasks import editing
from nlpeval.tasks.arguments import with_system_option
from nlpeval.tasks.common.sets import BY, names_sets
from nlpeval.tasks.registry import AnyTask
from nlpeval.ui.state import address, results
from nlpeval.ui.state.history import Renamed
from nlpeval.ui.state.work import Work
from nlpeval.ui.widgets.prose import plain
from nlpeval.utils.wording import quoted

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Workspace:
    """A handle on a piece of work, which lives in the visitor's session under `name`."""

    name: str
    task: AnyTask
    first: Analysis
    origin: address.Query = field(default_factory=dict)  # Says in the address which one it is.
    is_default: bool = False  # Whether the bare address leads to it.
    fixed: Inputs = field(default_factory=Inputs)  # What the page itself sets.
    is_pasted: bool = False

    @property
    def work(self) -> Work:
        if (key := self.key("work")) not in st.session_state:
            st.session_state[key] = Work(self.first, is_kept=self.is_kept)
        work: Work = st.session_state[key]
        return work

    def key(self, *parts: object) -> str:
        """A key for one of its widgets."""
        return ":".join(map(str, (self.name, *parts)))

    @property
    def request(self) -> Request:
        request = self.work.request
        return replace(
            request,
            files={**request.files, **self.fixed.files},
            options={**request.options, **self.fixed.options},
        )

    @property
    def view(self) -> View:
        return self.work.view

    @property
    def readings(self) -> list[FileReading]:
        """Of the files that are still there. They outlast a choice of columns that fails."""
        names = {file.name for file in self.request.all_files() if isinstance(file, File)}
        return [each for each in self.work.readings if each.name.startswith(tuple(names))]

    @property
    def system_names(self) -> Sequence[str]:
        """The result's, where one file may hold several. Without a result, the request's."""
        return self.work.scored_systems or [system.name for system in self.request.systems]

    def shares_a_table(self, system: str) -> bool:
        scored = self.work.scored_systems
        return system in scored and table_systems.shares_a_table(self.request, system, scored)

    @property
    def is_kept(self) -> bool:
        """Data that the page makes itself is not stored."""
        return not self.fixed.files

    @property
    def takes_uploads(self) -> bool:
        return not self.is_pasted and not self.fixed.files

    def fixing(self, inputs: Inputs) -> Self:
        return replace(self, fixed=inputs)

    def result(self) -> AnyResult:
        """The request's result under the view, less any conditions that no longer apply."""
        try:
            check_copies(self.request)
            result = results.run(self.task, self.request)
        except InputError:
            self.work.scored_systems = ()
            raise
        result = replace(result, annotations=self.work.annotations)
        if isinstance(result.rows, Evaluation):
            self.work.scored_systems = result.rows.system_names
        self.work.readings = tuple(result.rows.readings)
        whole = result.under(self.view.selecting(()))
        selection = tuple(each for each in self.view.selection if _applies(each, whole))
        if selection != self.view.selection:
            gone = selection_text(
                tuple(each for each in self.view.selection if each not in selection)
            )
            st.toast(plain(f"{quoted(gone)} no longer applies, and has left the selection."))
            self.work.view = self.view.selecting(selection)
        return result.under(self.view)

    def query(self) -> address.Query:
        """Its address. With an id but no view, that would mean the view that was stored."""
        if (analysis_id := self.work.analysis_id) is None:
            origin = {} if self.is_default else self.origin
            return {**origin, **({} if self.view == self.first.view else view_to_query(self.view))}
        view = view_to_query(self.view) or {"page": ["1"]}
        return {address.ANALYSIS: [analysis_id], **self.origin, **view}

    # Changes to what is stored.

    def start_afresh(self) -> None:
        address.note_change()
        self.work.start_afresh()

    def delete(self) -> None:
        address.note_change()
        self.work.delete()

    # Changes to the request.

    def edit(self, change: Callable[[Request], Request], renamed: Renamed = ()) -> None:
        address.note_change()
        self.work.edit(lambda request: editing.asking_again(request, change(request)), renamed)

    def undo(self) -> None:
        address.note_change()
        self.work.undo()

    def redo(self) -> None:
        address.note_change()
        self.work.redo()

    def remove_system(self, name: str) -> None:
        remove = table_systems.left_out if self.shares_a_table(name) else editing.without_system
        self._edit_keeping_colours(partial(remove, name=name))

    def _edit_keeping_colours(self, change: Callable[[Request], Request]) -> None:
        colours = self.view.palette(self.system_names)
        self.edit(change)
        self.look(replace(self.view, colours=tuple(colours)))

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
        if option.name == BY.name and names_sets(self.request.get(BY)):
            self.open_tab(SETS.name)

    def chosen_columns(self, role: str, system: str | None = None) -> Sequence[str]:
        request = self.request
        return as_list(request.get(COLUMNS, request.system(system)).get(role, ()))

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
        self.work.refresh()  # Else a file that another tab has just added would be dropped.
        files = list(map(self.work.keep, files))
        if not self.is_outputs(slot):
            kept = self.files(slot, system) if slot.several else []
            self.set_files(slot, list(dict.fromkeys([*kept, *files])), system)
            return
        grow = partial(editing.with_outputs, self.task, files=files)
        names = editing.shorter_names(self.task, self.work.request, grow(self.work.request))
        self.edit(lambda request: editing.renamed(grow(request), names), list(names.items()))
        self._follow_names(names)

    def remove_file(self, slot: Slot, file: File, system: str | None = None) -> None:
        if self.is_outputs(slot):
            self._edit_keeping_colours(partial(editing.without_output, self.task, file=file))
        else:
            self.set_files(
                slot, [each for each in self.files(slot, system) if each != file], system
            )

    def set_files(self, slot: Slot, files: Sequence[File], system: str | None = None) -> None:
        def change(request: Request) -> Request:
            if owner := request.system(system):
                return request.with_system(owner.name, owner.with_files(slot, *files))
            return request.with_files(slot, *files)

        self.edit(change)

    def rename(self, old: str, new: str) -> None:
        editing.check_name(new, taken=[name for name in self.system_names if name != old])
        if self.shares_a_table(old):
            self.edit(partial(table_systems.with_new_name, name=old, new=new), [(old, new)])
        else:
            self.edit(partial(editing.renamed, names={old: new}), [(old, new)])
        self._follow_names({old: new})

    def _follow_names(self, names: Mapping[str, str]) -> None:
        earlier = {old: names.get(new, new) for old, new in self.work.new_names.items()}
        self.work.new_names = earlier | dict(names)
        self.look(self.view.renamed(names))

    # Changes to the view.

    def look(self, view: View) -> None:
        address.note_change()
        self.work.view = view

    def show_reading(self, is_shown: bool) -> None:
        self.work.shows_reading = is_shown

    def open_tab(self, name: str) -> None:
        """What was picked in the last chart now narrows this one."""
        self.show_reading(False)
        self.look(replace(self.view, tabs=(name,), picked=(), order=None, page=1))

    def select(self, selection: Selection) -> None:
        self.look(self.view.selecting(selection))

    def follow(self, link: ViewLink) -> None:
        if link.setting and (option := self.task.option(link.setting.name)):
            self.set_option(option, link.setting.value, link.setting.system)
        view = self.view.picking(link.selection)
        self.look(
            replace(
                view,
                metric=link.metric or view.metric,
                system=link.system or view.system,
                baseline=link.baseline or view.baseline,
                order=link.order or view.order,
                choices={**view.choices, **link.choices},
            )
        )


def _applies(condition: Condition, result: AnyResult) -> bool:
    """False once its system or its feature is gone, or it sets the baseline against itself."""
    baseline = result.focus.baseline.name if isinstance(result, Scores) else None
    if condition.relation is Relation.CHANGED and condition.system == baseline:
        return False
    try:
        result.meeting((condition,))
    except InputError:
        return False
    return True
