"""The page of one or more tasks: its header, and the choice of what to show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from nlpeval.store.opened import opened
from nlpeval.tasks import registry
from nlpeval.ui.views.workbench import workbench
from nlpeval.ui.widgets.controls import KEPT
from nlpeval.ui.widgets.prose import note, plain

_BUTTONS_UP_TO = 5  # More modes go in a list.


@dataclass(frozen=True, kw_only=True)
class Mode:
    """One of the things that a page can show."""

    name: str
    title: str
    draw: Callable[[], None]
    about: str = ""


def task_page(path: str, *, more: Sequence[Mode] = (), opens_on: str | None = None) -> None:
    """A mode for each task that is registered with this page, and any `more`."""
    [(page, tasks)] = [
        (page, tasks) for page, tasks in registry.pages().items() if page.path == path
    ]
    of_tasks = (
        Mode(name=task.name, title=task.title, draw=partial(workbench, task), about=task.about)
        for task in tasks
    )
    modes = {mode.name: mode for mode in (*of_tasks, *more)}
    handed = opened()
    wanted = (handed and handed.request.task, opens_on, *modes)
    first = next(name for name in wanted if name and name in modes)
    with st.container(horizontal=True, vertical_alignment="center", key="header"):
        st.title(plain(page.name), anchor=False, width="content")
        mode = modes[_choose(modes, first, key=f"{path}:mode")]
        note(mode.about or page.tagline)
    mode.draw()


def _choose(modes: dict[str, Mode], first: str, *, key: str) -> str:
    if len(modes) == 1:
        return first
    names = list(modes)
    if len(modes) > _BUTTONS_UP_TO:
        return st.selectbox(
            "Task",
            names,
            index=names.index(first),
            format_func=lambda name: modes[name].title,
            key=key,
            label_visibility="collapsed",
            width=260,
            **KEPT,
        )
    chosen = st.segmented_control(
        "Task",
        names,
        default=first,
        required=True,
        format_func=lambda name: plain(modes[name].title),
        key=key,
        label_visibility="collapsed",
        **KEPT,
    )
    return chosen or first
