"""A visitor's failure cases: the bundled ones with their edits, their own, and the one in view."""

import secrets
from collections import Counter
from dataclasses import dataclass, field

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.studies.stress.cases import REFERENCE, Case, Fields, from_fields, gallery
from nlpeval.ui.state import address
from nlpeval.ui.state.address import Query
from nlpeval.ui.state.owner import store
from nlpeval.ui.widgets.prose import plain
from nlpeval.utils.wording import make_unique

PATH = "failures"
SUMMARY, LINKED = "all", "linked"  # Keys that no stored case has.
METRICS_TAB, EXPERIMENT_TAB = "metrics", "experiment"


@dataclass
class Casework:
    """Another tab may change what is stored, so each run reads it again."""

    key: str = field(default_factory=lambda: next(iter(gallery())))
    tab: str = METRICS_TAB
    guess_first: bool = False
    guesses: dict[str, str | None] = field(default_factory=dict)  # By case, once it is revealed.
    stored: dict[str, Case] = field(default_factory=dict)
    linked: Case | None = None  # Someone else's, which is not stored until it is kept.
    removed: list[tuple[str, Case]] = field(default_factory=list)  # For Undo, the latest last.

    @property
    def cases(self) -> dict[str, Case]:
        return {**gallery(), **self.stored, **({LINKED: self.linked} if self.linked else {})}

    @property
    def names(self) -> dict[str, str]:
        """An edit does not pass for the bundled case, nor one case for another of its name."""
        names, uses = {}, Counter[str]()
        for key, case in self.cases.items():
            original = gallery().get(key)
            is_edited = original is not None and original != case and original.name == case.name
            name = f"{case.name} (edited)" if is_edited else case.name
            uses[name] += 1
            names[key] = f"{name} ({uses[name]})" if uses[name] > 1 else name
        return dict(zip(names, make_unique(list(names.values())), strict=True))

    @property
    def hides_scores(self) -> bool:
        return self.guess_first and self.key not in self.guesses

    def open(self, key: str) -> None:
        self.key, self.tab = key, METRICS_TAB

    def open_tab(self, tab: str) -> None:
        self.tab = tab

    def set_guess_first(self, is_on: bool) -> None:
        self.guess_first, self.guesses = is_on, {}

    def reveal(self, guess: str | None = None) -> None:
        self.guesses[self.key] = guess

    def save(self, key: str | None, fields: Fields) -> None:
        """Store an edit of the case under `key`. Without a key, or from a link, add a case."""
        if key is None or key == LINKED:
            self._put(None, from_fields(fields))
            self.linked = None if key else self.linked
        elif (case := from_fields(fields, gallery().get(key))) == gallery().get(key):
            self.remove(key)
        else:
            self._put(key, case, replacing=self.stored.get(key))

    def remove(self, key: str) -> None:
        """Delete the user's own case, or reset a bundled one."""
        if case := _stored_cases().get(key):
            store().cases.remove(key)
            self.removed.append((key, case))

    def undo_removal(self) -> None:
        if self.removed:
            self._put(*self.removed[-1])
            self.removed.pop()

    def _put(self, key: str | None, case: Case, replacing: Case | None = None) -> None:
        """Store and open a case. If its key holds an edit other than `replacing`, keep both."""
        if key is None or _stored_cases().get(key) not in (None, replacing, case):
            key = secrets.token_hex(4)
        store().cases.put(key, case.fields())
        self.key = key

    def query(self) -> Query:
        """A visitor's own case is in its link whole, so that nobody else needs their store."""
        is_bundled = self.key not in self.stored and self.key != LINKED
        return {
            **({"case": [self.key]} if is_bundled else self.cases[self.key].fields()),
            **({"tab": [self.tab]} if self.tab != METRICS_TAB else {}),
            **({"guess": ["1"]} if self.guess_first else {}),
        }

    def take_link(self) -> None:
        query = address.arrival() or {}
        self.tab = address.arrived_with("tab") or METRICS_TAB
        if (guess_first := address.arrived_with("guess") == "1") != self.guess_first:
            self.set_guess_first(guess_first)
        if REFERENCE in query:
            linked = from_fields(query)
            same = (key for key, case in self.cases.items() if case.fields() == linked.fields())
            self.key = next(same, LINKED)
            if self.key == LINKED:
                self.linked = linked
        elif (key := address.arrived_with("case")) in (*self.cases, SUMMARY):
            self.key = str(key)
        elif key:
            raise InputError("It names a case that is not here.")


def _stored_cases() -> dict[str, Case]:
    stored = store().cases.load()
    return {key: from_fields(fields, gallery().get(key)) for key, fields in stored.items()}


def enter() -> Casework:
    """Call at the top of the page. It reads the address, and writes it."""
    work: Casework = st.session_state.setdefault("casework", Casework())
    try:
        work.stored = _stored_cases()
    except InputError as error:
        st.warning(plain(f"Your own cases cannot be read. {error.message}"))
    try:
        if address.arrival():
            work.take_link()
    except InputError as error:
        st.warning(plain(f"The link was not used. {error.message}"))
    if work.key not in (*work.cases, SUMMARY):
        work.open(next(iter(gallery())))
    if not address.rewrite(work.query()):
        address.rewrite({"case": [work.key]})
    return work
