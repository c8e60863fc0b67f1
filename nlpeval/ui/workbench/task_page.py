"""The page of one or more tasks: its header, and the choice of what it shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from nlpeval.tasks import registry
from nlpeval.tasks.registry import AnyTask
from nlpeval.ui.prose import note, plain
from nlpeval.ui.state.address import MODE
from nlpeval.ui.state.owner import command_line_analysis
from nlpeval.ui.state.session import PageState, address
from nlpeval.ui.widgets.controls import dropdown, page_header, state_choice
from nlpeval.ui.workbench.page import workbench
from nlpeval.ui.workbench.sources import linked_analysis

_MAX_BUTTONS = 5  # More modes than this go in a drop-down list.


@dataclass(frozen=True)
class Mode:
    """One of the things that a page can show.

    Attributes:
        name: Its name in the address.
        title: The label of its button.
        content: A task to analyse, or a function that draws something else.
        tab: For a task, the tab to open on. That tab's finding becomes the page's headline.
        about: A sentence for the header, in place of the page's own.
    """

    name: str
    title: str
    content: AnyTask | Callable[[], None]
    tab: str | None = None
    about: str = ""


def task_page(path: str, *, more: Sequence[Mode] = (), opens_on: str | None = None) -> None:
    """Draw a page with a mode for each task that is registered with it, and any `more` modes."""
    page, tasks = next(item for item in registry.pages().items() if item[0].path == path)
    modes = {task.name: Mode(task.name, task.title, task, about=task.about) for task in tasks}
    modes |= {mode.name: mode for mode in more}
    opened = command_line_analysis()
    wanted = (opened and opened.request.task, opens_on, *modes)
    default = next(name for name in wanted if name and name in modes)
    state = PageState.named(path).enter()
    if not state.get(MODE) and (linked := linked_analysis()):
        state.set(MODE, linked.request.task)
    mode = modes[state.choice(MODE, modes, default)]
    state.set(MODE, mode.name)
    address().page_query = {} if mode.name == default else {MODE: [mode.name]}
    with page_header(page.name):
        titles = {name: each.title for name, each in modes.items()}
        if len(modes) > _MAX_BUTTONS:
            choose = partial(state.set, MODE)
            dropdown("Task", titles, mode.name, choose, label_visibility="collapsed", width=260)
        elif len(modes) > 1:
            state_choice(state, MODE, "Task", {name: plain(text) for name, text in titles.items()})
        note(mode.about or page.tagline)
    if callable(mode.content):
        address().push({})
        mode.content()
    else:
        workbench(mode.content, tab=mode.tab)
