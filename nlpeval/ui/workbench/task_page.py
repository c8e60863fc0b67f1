"""The page of one or more tasks: its header, and the choice of what to show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from nlpeval.tasks import registry
from nlpeval.tasks.registry import AnyTask
from nlpeval.ui.state import address, opening
from nlpeval.ui.state.owner import command_line_analysis
from nlpeval.ui.widgets.binding import bound_buttons, bound_list
from nlpeval.ui.widgets.prose import note, plain
from nlpeval.ui.workbench.page import workbench

_BUTTONS_UP_TO = 5  # More modes go in a list.


@dataclass(frozen=True, kw_only=True)
class Mode:
    """One of the things that a page can show."""

    name: str
    title: str
    draw: Callable[[], None]
    about: str = ""
    has_workspace: bool = False  # Which then writes the page's address.

    @classmethod
    def of(cls, task: AnyTask, tab: str | None = None) -> "Mode":
        """A mode with a question of its own names the `tab` that answers it."""
        draw = partial(workbench, task, tab=tab)
        return cls(
            name=task.name, title=task.title, draw=draw, about=task.about, has_workspace=True
        )


def task_page(path: str, *, more: Sequence[Mode] = (), opens_on: str | None = None) -> None:
    """A mode for each task that is registered with this page, and any `more`."""
    [(page, tasks)] = [
        (page, tasks) for page, tasks in registry.pages().items() if page.path == path
    ]
    modes = {mode.name: mode for mode in (*map(Mode.of, tasks), *more)}
    handed = command_line_analysis()
    wanted = (handed and handed.request.task, opens_on, *modes)
    first = next(name for name in wanted if name and name in modes)
    key = f"{path}:mode"
    name = address.remembered_choice(key, address.MODE, list(modes), first)
    if (linked := opening.linked()) and not address.arrived_with(address.MODE):
        name = st.session_state[key] = next(
            each for each in (linked[1].request.task, name) if each in modes
        )
    address.set_for_page({} if name == first else {address.MODE: [name]})
    with st.container(horizontal=True, vertical_alignment="center", key="header"):
        st.title(plain(page.name), anchor=False, width="content")
        _mode_control(modes, name, key=key)
        note(modes[name].about or page.tagline)
    if not modes[name].has_workspace:
        address.write({})
    modes[name].draw()


def _mode_control(modes: dict[str, Mode], name: str, *, key: str) -> None:
    choose = partial(address.choose, key)
    if len(modes) > _BUTTONS_UP_TO:
        st.selectbox(
            "Task",
            format_func=lambda name: modes[name].title,
            label_visibility="collapsed",
            width=260,
            **bound_list(f"{key}:list", list(modes), name, choose),
        )
    elif len(modes) > 1:
        st.segmented_control(
            "Task",
            list(modes),
            required=True,
            format_func=lambda name: plain(modes[name].title),
            label_visibility="collapsed",
            **bound_buttons(f"{key}:buttons", name, choose),
        )
