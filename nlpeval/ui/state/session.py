"""The one place where the dashboard keeps what the user of a browser tab has entered.

A tab has one `Session`, which holds a `PageState` for each page or analysis that it has opened.
Widgets keep nothing themselves: they show a state's values, and call its methods to change them.
"""

import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, cast

import streamlit as st

from nlpeval.ui.scripts import run_hidden_script
from nlpeval.ui.state.address import Address, Query
from nlpeval.ui.state.history import History


@dataclass
class Session:
    """The state of one browser tab. A reload or a restart of the server starts a new session.

    Attributes:
        id: A random name for this session.
        address: The tab's address.
        states: Each page's state, by name.
        destination: The path and the query of a page that the next run must open.
        wanted_error: The type of error that the next analysis page must select.
    """

    id: str = field(default_factory=lambda: secrets.token_hex(16))
    address: Address = field(default_factory=Address)
    states: dict[str, "PageState"] = field(default_factory=dict)
    destination: tuple[str, Query] | None = None
    wanted_error: str = ""


def session() -> Session:
    """Return the session of the browser tab that is being served."""
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    return cast(Session, st.session_state["session"])


def address() -> Address:
    """Return the address of the browser tab that is being served."""
    return session().address


class PageState:
    """The choices that a user has made on a page, and the history of changes for Undo.

    Values are lists of strings by name, like the parameters of an address. A value may come from
    a link that anyone wrote, so check it before use.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.values: Query = {}
        self.history = History()

    @classmethod
    def named(cls, name: str, *args: Any) -> Self:
        """Return this tab's state with that name. On first use, create it from the arguments."""
        states = session().states
        if name not in states:
            states[name] = cls(name, *args)
        return cast(Self, states[name])

    def enter(self) -> Self:
        """Take the values from the address, if the user has just arrived. Call it once a run."""
        if (query := address().arrival) is not None:
            self.read_address(query)
        return self

    def read_address(self, query: Query) -> None:
        """Change the state to what an address describes."""
        self.values = query

    def get_all(self, name: str) -> Sequence[str]:
        """Return all the values with this name."""
        return self.values.get(name, ())

    def set_all(self, name: str, values: Iterable[str]) -> None:
        """Replace all the values with this name."""
        self.values = with_values(self.values, name, values)

    def get(self, name: str, default: str = "") -> str:
        """Return the first value with this name, or else the default."""
        return next(iter(self.get_all(name)), default)

    def set(self, name: str, value: str | None) -> None:
        """Set a single value. `None` removes it."""
        self.set_all(name, [] if value is None else [value])

    def choice(self, name: str, options: Iterable[str], default: str | None = None) -> str:
        """Return the value if it is one of the options, else the default, else the first option."""
        allowed = list(options)
        return self.get(name) if self.get(name) in allowed else default or allowed[0]

    def flag(self, name: str) -> bool:
        """Return whether a switch is on."""
        return self.get(name) == "1"

    def set_flag(self, name: str, is_on: bool) -> None:
        """Turn a switch on or off."""
        self.set(name, "1" if is_on else None)

    def index(self, name: str, count: int) -> int:
        """Return which of `count` items is chosen, from 0. Addresses count from 1."""
        return int(self.choice(name, map(str, range(1, count + 1)))) - 1

    def set_index(self, name: str, index: int) -> None:
        """Choose an item by its index, from 0."""
        self.set(name, str(index + 1) if index else None)

    def back_up(self, items: Sequence[object], restore: Callable[[list[Any]], None]) -> None:
        """Keep JSON values in the browser tab, so that they survive a reload or a restart.

        In the next session, `restore` is called with the values that the tab had kept.
        """
        data = {"name": self.name, "session": session().id, "items": items}
        run_hidden_script("backup", data, key=f"backup:{self.name}", earlier=restore)


def with_values(query: Query, name: str, values: Iterable[str]) -> Query:
    """Return the query with one parameter replaced. A parameter with no values is left out."""
    return {key: kept for key, kept in {**query, name: list(values)}.items() if kept}
