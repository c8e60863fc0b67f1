"""All that the interfaces know about a task, or about a study."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar, cast

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError, SetOption
from nlpeval.core.options import ACCEPT, COLUMNS, Option, Slot
from nlpeval.core.request import Request
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed, quoted

Outcome = TypeVar("Outcome", covariant=True)
FilesBySystem = Mapping[str, tuple[File, ...]]


class Purpose(StrEnum):
    """What a visitor has come for. Home and the navigation group the pages by it."""

    TEACH = "Teach"
    CHOOSE = "Choose a metric"
    ANALYSE = "Analyse a model"


@dataclass(frozen=True)
class Page:
    """A page of the dashboard. Tasks that share one are chosen from a list on it."""

    path: str  # Its address, which stays the same in every release.
    name: str  # In the navigation.
    tagline: str
    purpose: Purpose = Purpose.ANALYSE  # Its group, on Home and in the navigation.


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Bundled data that a page opens on."""

    title: str = "Sample"
    description: str
    files: Mapping[str, Sequence[str]]  # By slot, as paths under `data/`.
    options: Mapping[str, object] = field(default_factory=dict)  # As Python's keywords take them.


@dataclass(frozen=True, kw_only=True, eq=False)
class Task(ABC, Generic[Outcome]):
    """What a task takes, where it is offered, and how a request for it is run."""

    name: str  # Of its command, unless it is one of a family.
    title: str
    help: str  # A sentence on what it is for.
    about: str = ""  # What its examples ask, where its page has several tasks.
    page: Page
    slots: Sequence[Slot]  # For the files that belong to no system.
    system_slots: Sequence[Slot] = ()  # The first holds the outputs, and names the system.
    options: Sequence[Option[Any]] = ()
    roles: Sequence[str] = ()  # What the columns of its files can be chosen for.
    samples: Sequence[Sample] = ()
    opens_on: str | None = None  # The tab that its page opens on, if not the first.
    family: str | None = None  # The command that it shares with others, as `glue`.
    spellings: Sequence[str] = ()  # Other names for it within its family.
    # Options of its family that it cannot take, each with the reason. It ignores any others.
    refuses: Mapping[str, str] = field(default_factory=dict)
    # The gold data's ids, which tell a dict of outputs by id from a dict of systems by name.
    gold_ids: Callable[[Request, Cache], Sequence[str]] | None = None
    # Sorts files into systems, where each file is not one system.
    group_files: Callable[[Sequence[File]], FilesBySystem] | None = None

    @property
    def command(self) -> str:
        return self.family or self.name

    @property
    def all_options(self) -> Sequence[Option[Any]]:
        """Its own, and those that come with its kind."""
        return (*self.options, COLUMNS, ACCEPT) if self.roles else (*self.options, ACCEPT)

    def option(self, name: str) -> Option[Any] | None:
        return next((option for option in self.all_options if option.name == name), None)

    def slot(self, name: str) -> Slot | None:
        return next((slot for slot in (*self.slots, *self.system_slots) if slot.name == name), None)

    def missing(self, request: Request) -> list[Slot]:
        """The required slots that the request leaves empty."""
        empty = [slot for slot in self.slots if not request.files_in(slot)]
        if self.system_slots and not request.systems:
            empty.append(self.system_slots[0])
        return [slot for slot in empty if slot.required]

    def run(self, request: Request, cache: Cache) -> Outcome:
        """The one path from a request to its result."""
        if missing := self.missing(request):
            raise InputError(f"Add the {missing[0].label.lower()}.", SetOption(missing[0].name))
        chosen = (role for owner in (request, *request.systems) for role in owner.get(COLUMNS))
        if unknown := [role for role in chosen if role not in self.roles]:
            advice = f"Use {listed(self.roles, 12)}." if self.roles else "Leave it out."
            raise InputError(f"No column plays the role {quoted(unknown[0])} here. {advice}")
        return cache.call(self._run_with_origin, request, cache)

    def _run_with_origin(self, request: Request, cache: Cache) -> Outcome:
        outcome = self._run(request, cache)
        if not isinstance(outcome, HasOrigin):
            return outcome
        anchored = request.with_each_slot(lambda _, files: map(_anchored, files))
        return cast(Outcome, replace(outcome, origin=Origin(self, anchored)))

    @abstractmethod
    def _run(self, request: Request, cache: Cache) -> Outcome: ...


class Origin(NamedTuple):
    task: Task[object]
    request: Request


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class HasOrigin:
    """An outcome that knows what it came from, so that it can be saved. `Task.run` tells it."""

    origin: Origin | None = None


def _anchored(data: Data) -> Data:
    """The same file under the same name, even after the working folder has changed."""
    if isinstance(data, File) and isinstance(data.content, Path):
        return replace(data, content=data.content.absolute())
    return data
