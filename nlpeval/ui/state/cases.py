"""The state of the failure cases page: the user's own and edited cases, and which case is open."""

import secrets
from collections import Counter
from functools import partial
from typing import Self

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.studies.stress.cases import REFERENCE, Case, Fields, from_fields, gallery
from nlpeval.ui.prose import showing_errors
from nlpeval.ui.state.address import Query, fits
from nlpeval.ui.state.owner import store
from nlpeval.ui.state.session import PageState, address
from nlpeval.utils.wording import make_unique, quoted

CASE, TAB, GUESS_FIRST = "case", "tab", "guess"
SUMMARY, LINKED = "all", "linked"  # Keys that no stored case has.


class CaseState(PageState):
    """A user's failure cases. Another tab may change them, so each run reads the store again.

    Attributes:
        stored: The user's own cases and their edits of the bundled ones, by key.
        linked: A case from someone else's link. It is not stored unless the user keeps it.
        guesses: For each case whose scores were revealed, the candidate that was guessed, if any.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.stored: dict[str, Case] = {}
        self.linked: Case | None = None
        self.guesses: dict[str, str | None] = {}

    @property
    def cases(self) -> dict[str, Case]:
        """All the cases on the page, by key."""
        return {**gallery(), **self.stored, **({LINKED: self.linked} if self.linked else {})}

    @property
    def key(self) -> str:
        """The key of the open case, or `SUMMARY`."""
        return self.choice(CASE, [*self.cases, SUMMARY])

    @property
    def names(self) -> dict[str, str]:
        """A distinct name for each case, which also says if a bundled case was edited."""
        names, uses = [], Counter[str]()
        for key, case in self.cases.items():
            original = gallery().get(key, case)
            is_edited = original != case and original.name == case.name
            name = f"{case.name} (edited)" if is_edited else case.name
            uses[name] += 1
            names.append(f"{name} ({uses[name]})" if uses[name] > 1 else name)
        return dict(zip(self.cases, make_unique(names), strict=True))

    @property
    def hides_scores(self) -> bool:
        """Whether the user has to guess before the open case's scores are shown."""
        return self.flag(GUESS_FIRST) and self.key not in self.guesses

    def enter(self) -> Self:
        """Read the store and the address, and write the open case's link to the address."""
        with showing_errors(st.warning, "Your own cases cannot be read."):
            self.stored = _stored_cases()
        with showing_errors(st.warning, "The link was not used."):
            super().enter()
        address().replace(self.query() if fits(self.query()) else {CASE: [self.key]})
        return self

    def query(self) -> Query:
        """Return the URL parameters of the open case.

        For a user's own case they hold all its texts, so that other people can open the link.
        """
        is_bundled = self.key not in self.stored and self.key != LINKED
        case = {CASE: [self.key]} if is_bundled else self.cases[self.key].fields()
        return {**case, **{name: values for name, values in self.values.items() if name != CASE}}

    def read_address(self, query: Query) -> None:
        """Open the case in a link, which either names the case or holds it in full."""
        self.set_all(TAB, query.get(TAB, ()))
        if (guess_first := "1" in query.get(GUESS_FIRST, ())) != self.flag(GUESS_FIRST):
            self.set_guess_first(guess_first)
        if REFERENCE in query:
            linked = from_fields(query)
            same = (key for key, case in self.cases.items() if case.fields() == linked.fields())
            self.set(CASE, key := next(same, LINKED))
            self.linked = linked if key == LINKED else self.linked
        elif key := next(iter(query.get(CASE, ())), ""):
            if key not in (*self.cases, SUMMARY):
                raise InputError("The link names a failure case that does not exist here.")
            self.set(CASE, key)

    def open(self, key: str) -> None:
        """Open a case on its first tab."""
        self.set(CASE, key)
        self.set(TAB, None)

    def set_guess_first(self, is_on: bool) -> None:
        """Turn "Guess first" on or off, and forget the earlier guesses."""
        self.set_flag(GUESS_FIRST, is_on)
        self.guesses = {}

    def reveal(self, guess: str | None = None) -> None:
        """Show the open case's scores, after the user has guessed a candidate or skipped that."""
        self.guesses[self.key] = guess

    def save(self, key: str | None, fields: Fields) -> None:
        """Store an edit of the case with this key.

        If there is no key, or the case came from a link, it is stored as a new case.
        """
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
            verb = "resetting" if key in gallery() else "deleting"
            self.history.record(f"{verb} {quoted(case.name)}", partial(self._put, key, case))

    def _put(self, key: str | None, case: Case, replacing: Case | None = None) -> None:
        """Store a failure case under this key, and open it.

        `replacing` is the version that the user started editing. If another browser tab has changed
        the case since, this one is stored under a new key, so that neither edit is lost.
        """
        if key is None or _stored_cases().get(key) not in (None, replacing, case):
            key = secrets.token_hex(4)
        store().cases.put(key, case.fields())
        self.set(CASE, key)


def _stored_cases() -> dict[str, Case]:
    stored = store().cases.load()
    return {key: from_fields(fields, gallery().get(key)) for key, fields in stored.items()}
