"""The state of the BLEU lab and the metric lab, which share one exercise.

An exercise's link is `?ref=…&cand=…&cand=…`, and must open in every release.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.options import sentence_corpus
from nlpeval.ui.state.address import Query
from nlpeval.ui.state.history import History
from nlpeval.ui.state.session import PageState, address, with_values
from nlpeval.utils.cache import Cache

REFERENCE, CANDIDATE, GOLD, ANSWER = "ref", "cand", "gold", "answer"  # The kinds of typed text.
FOCUS, TITLE, QUESTION, GUESS_FIRST = "focus", "title", "question", "guess"
MAX_TEXTS = 20
MAX_LENGTHS = {TITLE: 80, QUESTION: 300}
_SHARED = (REFERENCE, CANDIDATE, FOCUS, TITLE, QUESTION, GUESS_FIRST)
_MAX_SET_ASIDE = 20
_FIRST_EXERCISE = {
    REFERENCE: ["A gray car on the road"],
    CANDIDATE: [
        "A car on the road",
        "A gray car in front of a house on the road",
        "on car gray the car road",
        "car car car car car car",
    ],
}


class Exercise(NamedTuple):
    """The values that both labs share, and each lab's own settings by its page's path."""

    values: Query
    settings: Mapping[str, Query]

    def texts(self) -> list[list[str]]:
        """Return what was typed, without the settings or which candidate is selected."""
        shared = [self.values.get(name, ()) for name in _SHARED if name != FOCUS]
        answers = [each.get(name, ()) for each in self.settings.values() for name in (GOLD, ANSWER)]
        return [*map(list, shared), *map(list, filter(None, answers))]


class LabState(PageState):
    """The labs' open exercise, and the user's earlier ones that an example or a link replaced.

    Attributes:
        settings: Each lab's own values, by its page's path. `values` holds the shared ones.
        is_typed: Whether the user has edited the open exercise, so that it must not be lost.
        set_aside: Earlier typed exercises, the latest last.
        is_revealed: Whether the scores of a "guess first" exercise are shown.
        guess: The index of the candidate that the user guessed, if any.
        layout: A counter that goes up when a text box is added or removed. It is part of the
            buttons' keys, so that a late click cannot remove the wrong text.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.values = _FIRST_EXERCISE
        self.settings: Mapping[str, Query] = {}
        self.set_aside: list[Exercise] = []
        self.is_typed, self.layout, self._corpora = False, 0, Cache(2)
        self.is_revealed = False
        self.guess: int | None = None

    @property
    def page(self) -> str:
        """The path of the open lab."""
        return str(address().page)

    def query(self) -> Query:
        """Return the parameters of the exercise's link to the open lab."""
        return {**self.values, **self.settings.get(self.page, {})}

    def get_all(self, name: str) -> Sequence[str]:
        """Return a parameter's values, whether both labs share it or it belongs to the open lab."""
        return self.query().get(name, ())

    def set_all(self, name: str, values: Iterable[str]) -> None:
        """Replace a parameter's values, for both labs if they share it, else for the open lab."""
        if name in _SHARED:
            super().set_all(name, values)
        else:
            own = with_values(self.settings.get(self.page, {}), name, values)
            self.settings = {**self.settings, self.page: own}

    def read_address(self, query: Query) -> None:
        """Open the exercise in a link. A link without sentences changes only the settings."""
        own = {name: values for name, values in query.items() if name not in _SHARED}
        if REFERENCE in query or CANDIDATE in query:
            shared = {name: values for name, values in query.items() if name in _SHARED}
            self.open(Exercise(shared, {self.page: own}))
            return
        for name, values in own.items():
            self.set_all(name, values)

    @property
    def focus(self) -> int:
        """The index of the candidate whose score is explained."""
        return self.index(FOCUS, len(self.get_all(CANDIDATE)))

    @property
    def reference_numbers(self) -> list[int]:
        """The box number of each reference that is scored. Blank references are not scored."""
        return [number for number, text in enumerate(self.get_all(REFERENCE), 1) if text.strip()]

    def corpus(self, **options: str | None) -> Corpus:
        """Return the sentences as a corpus. It is cached, so a click does not score them again."""
        candidates, references = tuple(self.get_all(CANDIDATE)), tuple(self.get_all(REFERENCE))
        return self._corpora.call(sentence_corpus, candidates, references, **options)

    # Switching between exercises.

    @property
    def typed(self) -> list[Exercise]:
        """All the exercises that the user has typed, including the open one."""
        current = [Exercise(self.values, self.settings)] if self.is_typed else []
        return [*self.set_aside, *current]

    def open(self, exercise: Exercise) -> None:
        """Show another exercise. If the user typed the current one, it is set aside."""
        typed = self.typed
        self.values, self.settings = _cleaned(exercise.values), exercise.settings
        self._set_aside(typed)
        self.history = History()
        self.layout += 1
        self.hide_scores()

    def go_back(self) -> None:
        """Reopen the exercise that was set aside last. Repeating this cycles through them all."""
        if self.set_aside:
            was_typed = self.is_typed
            self.open(self.set_aside[-1])
            self.is_revealed = True
            if was_typed:
                self.set_aside.insert(0, self.set_aside.pop())

    def restore(self, earlier: list[Any]) -> None:
        """Add the exercises that the browser saved in an earlier session to `set_aside`."""
        self._set_aside([*map(Exercise._make, earlier), *self.typed])

    def _set_aside(self, typed: Sequence[Exercise]) -> None:
        """Store exercises that the user typed earlier, so that the user can go back to them.

        An exercise with the same texts as the open one is not stored again. Instead, the open one
        is marked as the user's own work.
        """
        current = Exercise(self.values, self.settings).texts()
        others = [each for each in typed if each.texts() != current]
        self.is_typed, self.set_aside = len(others) < len(typed), others[-_MAX_SET_ASIDE:]

    # Editing.

    def edit(self, name: str, values: Iterable[str]) -> None:
        """Set values that the user has entered, and mark the exercise as the user's own work."""
        self.set_all(name, values)
        self.is_typed = self.is_revealed = True

    def write(self, kind: str, index: int, text: str) -> None:
        """Replace one text. If it is a candidate, it becomes the one whose score is explained."""
        texts = self.get_all(kind)
        self.edit(kind, [*texts[:index], text, *texts[index + 1 :]])
        if kind == CANDIDATE:
            self.set_index(FOCUS, index)

    def insert(self, kind: str, index: int, text: str = "") -> None:
        """Add a reference or a candidate. A new candidate becomes the selected one."""
        texts = self.get_all(kind)
        if len(texts) >= MAX_TEXTS:
            raise InputError(f"The lab has room for {MAX_TEXTS} texts of each kind. Remove one.")
        self._set_rows(kind, [*texts[:index], text, *texts[index:]], focus=min(index, len(texts)))

    def remove(self, kind: str, index: int) -> None:
        """Remove a reference or a candidate, unless it is the last one."""
        texts, focus = self.get_all(kind), self.focus
        if len(texts) > 1:
            self.history.record("", partial(self.insert, kind, index, texts[index]))
            focus = focus - 1 if index < focus else min(focus, len(texts) - 2)
            self._set_rows(kind, [*texts[:index], *texts[index + 1 :]], focus=focus)

    def _set_rows(self, kind: str, texts: Sequence[str], *, focus: int) -> None:
        self.edit(kind, texts)
        self.layout += 1
        if kind == CANDIDATE:
            self.set_index(FOCUS, focus)
            self.guess = None  # Its index may now be another candidate's.

    # Guessing first.

    def reveal(self, guess: int | None) -> None:
        """Show the scores, after the user has guessed a candidate or skipped the guess."""
        self.is_revealed, self.guess = True, guess
        if guess is not None:
            self.set_index(FOCUS, guess)

    def hide_scores(self) -> None:
        """Hide the scores of a "guess first" exercise again."""
        self.is_revealed, self.guess = False, None


def lab_state() -> LabState:
    """Return this tab's state of the labs."""
    return LabState.named("lab-exercises")


def _cleaned(values: Query) -> Query:
    """Trim the texts from a link or an example, so that they fit the labs' text boxes."""
    cleaned: dict[str, Sequence[str]] = {}
    for kind in (REFERENCE, CANDIDATE):
        texts = values.get(kind) or [""]
        if len(texts) > MAX_TEXTS:
            message = f"The link has too many texts. The first {MAX_TEXTS} of each kind are shown."
            st.toast(message, duration="infinite")
        # A one-line box would drop a line break, and join the words around it.
        cleaned[kind] = [text.replace("\n", " ").replace("\r", " ") for text in texts[:MAX_TEXTS]]
    for name, length in MAX_LENGTHS.items():
        if name in values:
            cleaned[name] = [values[name][0][:length]]
    return {**values, **cleaned}
