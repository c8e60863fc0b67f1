"""The sentences that the labs share, and their part of the page's address.

A link is `?ref=…&cand=…&cand=…`, and must open in every release.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import streamlit as st

from nlpeval.ui.state import address
from nlpeval.ui.state.address import Query

Kind = Literal["ref", "cand"]
REFERENCE: Kind = "ref"
CANDIDATE: Kind = "cand"
GOLD, ANSWER = "gold", "answer"  # Among a lab's choices, these are typed texts too.
MAX_TEXTS = 20
MAX_TITLE, MAX_QUESTION = 80, 300
_MOST_SET_ASIDE = 20


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """All that a lab's link holds."""

    references: tuple[str, ...]
    candidates: tuple[str, ...]
    focus: int = 0  # The candidate that is explained.
    title: str = ""
    question: str = ""
    guess_first: bool = False
    # By lab, the rest of its address: its settings, and what is open.
    choices: Mapping[str, Query] = field(default_factory=dict)

    def texts(self, kind: Kind) -> tuple[str, ...]:
        return self.references if kind == REFERENCE else self.candidates

    def with_texts(self, kind: Kind, texts: Sequence[str]) -> "Exercise":
        if kind == REFERENCE:
            return replace(self, references=tuple(texts))
        return replace(self, candidates=tuple(texts), focus=min(self.focus, len(texts) - 1))

    @property
    def reference_numbers(self) -> list[int]:
        """Of the references that are scored, as their boxes are numbered. A blank one is absent."""
        return [number for number, text in enumerate(self.references, 1) if text.strip()]

    def query(self, lab: str) -> dict[str, list[str]]:
        optional = {
            "focus": str(self.focus + 1) if self.focus else "",
            "title": self.title,
            "question": self.question,
            "guess": "1" if self.guess_first else "",
        }
        return {
            REFERENCE: list(self.references),
            CANDIDATE: list(self.candidates),
            **{name: list(values) for name, values in self.choices.get(lab, {}).items() if values},
            **{name: [value] for name, value in optional.items() if value},
        }


_SHARED_NAMES = (REFERENCE, CANDIDATE, "focus", "title", "question", "guess")
OPENING = Exercise(
    references=("A gray car on the road",),
    candidates=(
        "A car on the road",
        "A gray car in front of a house on the road",
        "on car gray the car road",
        "car car car car car car",
    ),
)


class Removal(NamedTuple):
    kind: Kind
    place: int
    text: str


@dataclass
class Desk:
    """One visitor's exercise, and what they need to take a step back."""

    lab: str = ""  # The one that is open.
    exercise: Exercise = OPENING
    is_typed: bool = False  # Not an example or a link, so it must not be lost.
    set_aside: list[Exercise] = field(default_factory=list)  # Typed ones, the latest last.
    removals: list[Removal] = field(default_factory=list)
    is_revealed: bool = False
    guess: int | None = None
    layout: int = 0  # Counts the changes to the rows, so that a late click finds no button.

    @property
    def hides_scores(self) -> bool:
        return self.exercise.guess_first and not self.is_revealed

    @property
    def typed(self) -> list[Exercise]:
        return [*self.set_aside, self.exercise] if self.is_typed else self.set_aside

    def keep(self, typed: Sequence[Exercise]) -> None:
        """Set these aside, but for any that is open."""
        others = [each for each in typed if _wording(each) != _wording(self.exercise)]
        self.is_typed, self.set_aside = len(others) < len(typed), others[-_MOST_SET_ASIDE:]

    def open(self, exercise: Exercise) -> None:
        """Show another exercise. One that the visitor typed is set aside."""
        typed = self.typed
        self.exercise, self.removals = _on_single_lines(exercise), []
        self.keep(typed)
        self.layout += 1
        self.hide_scores()

    def go_back(self) -> None:
        """To the exercise that was set aside last. Going back again reaches each of the others."""
        if self.set_aside:
            was_typed = self.is_typed
            self.open(self.set_aside[-1])
            self.is_revealed = True
            if was_typed:
                self.set_aside.insert(0, self.set_aside.pop())

    def edit(self, **changes: Any) -> None:
        self._take(replace(self.exercise, **changes))

    def _take(self, exercise: Exercise) -> None:
        self.exercise, self.is_typed, self.is_revealed = exercise, True, True

    def focus_on(self, place: int) -> None:
        if place in range(len(self.exercise.candidates)):
            self.exercise = replace(self.exercise, focus=place)

    def write(self, kind: Kind, place: int, text: str) -> None:
        self._splice(kind, place, place + 1, [text])

    def add(self, kind: Kind) -> None:
        self._insert(kind, len(self.exercise.texts(kind)), "")

    def remove(self, kind: Kind, place: int) -> None:
        texts, focus = self.exercise.texts(kind), self.exercise.focus
        if len(texts) > 1:
            self.removals.append(Removal(kind, place, texts[place]))
            self._splice(kind, place, place + 1, [])
            self.focus_on(focus - 1 if kind == CANDIDATE and place < focus else focus)
            self.layout += 1

    def undo_removal(self) -> None:
        if self.removals and self.has_room(self.removals[-1].kind):
            self._insert(*self.removals.pop())

    def has_room(self, kind: Kind) -> bool:
        return len(self.exercise.texts(kind)) < MAX_TEXTS

    def _insert(self, kind: Kind, place: int, text: str) -> None:
        if self.has_room(kind):
            self._splice(kind, place, place, [text])
            self.layout += 1

    def _splice(self, kind: Kind, start: int, end: int, new: Sequence[str]) -> None:
        texts = self.exercise.texts(kind)
        self._take(self.exercise.with_texts(kind, [*texts[:start], *new, *texts[end:]]))
        if kind == CANDIDATE:
            self.guess = self.guess if len(new) == end - start else None
            if new:
                self.focus_on(start)

    def reveal(self, guess: int | None) -> None:
        self.is_revealed, self.guess = True, guess
        if guess is not None:
            self.focus_on(guess)

    def hide_scores(self) -> None:
        self.is_revealed, self.guess = False, None

    def chosen(self, name: str) -> Sequence[str]:
        """What the open lab keeps under this name. It may come from a link, so check it."""
        return self.exercise.choices.get(self.lab, {}).get(name, ())

    def chosen_from(self, name: str, options: Sequence[str]) -> str:
        """The first option is the default."""
        return next((value for value in self.chosen(name) if value in options), options[0])

    def choose(self, name: str, *values: str) -> None:
        choices = self.exercise.choices
        of_lab = {**choices.get(self.lab, {}), name: values}
        self.exercise = replace(self.exercise, choices={**choices, self.lab: of_lab})

    def write_choice(self, name: str, *texts: str) -> None:
        self.choose(name, *texts)
        self.is_typed = True

    def write_address(self) -> bool:
        """Whether the exercise fits in the address."""
        return address.rewrite(self.exercise.query(self.lab))


def desk() -> Desk:
    visitors_desk: Desk = st.session_state.setdefault("desk", Desk())
    return visitors_desk


def enter(lab: str) -> Desk:
    """Call at the top of a lab's page, with its path. It takes in the link that was followed."""
    current, query = desk(), address.arrival() or {}
    current.lab = lab
    if REFERENCE in query or CANDIDATE in query:
        current.open(_linked(query, lab))
    else:
        for name in query.keys() - _SHARED_NAMES:
            current.choose(name, *query[name])
    return current


def _linked(query: Query, lab: str) -> Exercise:
    def first(name: str) -> str:
        return next(iter(query.get(name, ())), "")

    references, candidates = (tuple(query.get(kind) or [""]) for kind in (REFERENCE, CANDIDATE))
    if max(len(references), len(candidates)) > MAX_TEXTS:
        st.toast(
            f"The link has over {MAX_TEXTS} references or candidates. The first {MAX_TEXTS} are "
            "shown.",
            duration="infinite",
        )
    places = {str(place + 1): place for place in range(len(candidates[:MAX_TEXTS]))}
    return Exercise(
        references=references[:MAX_TEXTS],
        candidates=candidates[:MAX_TEXTS],
        focus=places.get(first("focus"), 0),
        title=first("title")[:MAX_TITLE],
        question=first("question")[:MAX_QUESTION],
        guess_first=first("guess") == "1",
        choices={lab: {name: query[name] for name in query if name not in _SHARED_NAMES}},
    )


def _wording(exercise: Exercise) -> tuple[Exercise, Query]:
    """What was typed, apart from how it is looked at."""
    answers = {
        name: tuple(of_lab[name])
        for of_lab in exercise.choices.values()
        for name in (GOLD, ANSWER)
        if name in of_lab
    }
    return replace(exercise, focus=0, choices={}), answers


def _on_single_lines(exercise: Exercise) -> Exercise:
    """A one-line box would drop a line break, and join the words around it."""
    for kind in (REFERENCE, CANDIDATE):
        texts = [text.replace("\n", " ").replace("\r", " ") for text in exercise.texts(kind)]
        exercise = exercise.with_texts(kind, texts)
    return exercise
