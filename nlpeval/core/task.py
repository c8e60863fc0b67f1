"""The `Task` class: what the command line, the pages and Python know about a task."""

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
    """The headings under which the dashboard's home page and menu group the pages."""

    TEACH = "Teach"
    CHOOSE = "Choose a metric"
    ANALYSE = "Analyse a model"


@dataclass(frozen=True)
class Page:
    """A page of the dashboard. If several tasks share a page, it offers a choice of task."""

    path: str  # Its address, which stays the same in every release.
    name: str  # In the navigation.
    tagline: str
    purpose: Purpose = Purpose.ANALYSE  # Its group, on Home and in the navigation.


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Bundled sample data, which a dashboard page shows when it is first opened."""

    title: str = "Sample"
    description: str
    files: Mapping[str, Sequence[str]]  # By slot, as paths under `data/`.
    options: Mapping[str, object] = field(default_factory=dict)  # As Python's keywords take them.


@dataclass(frozen=True, kw_only=True, eq=False)
class Task(ABC, Generic[Outcome]):
    """A task's definition: its arguments, its command and page, and how to run it."""

    name: str  # Also the name of its command, unless it has a `family`.
    title: str
    help: str  # A sentence on what it is for.
    about: str = ""  # What its examples ask, where its page has several tasks.
    page: Page
    slots: Sequence[Slot]  # For the files that belong to no system.
    system_slots: Sequence[Slot] = ()  # The first holds the outputs, and names the system.
    options: Sequence[Option[Any]] = ()
    roles: Sequence[str] = ()  # The roles that `--column` accepts.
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
        """The name of the command that runs it."""
        return self.family or self.name

    @property
    def all_options(self) -> Sequence[Option[Any]]:
        """Its own options, and those that all tasks of its class have."""
        return (*self.options, COLUMNS, ACCEPT) if self.roles else (*self.options, ACCEPT)

    def option(self, name: str) -> Option[Any] | None:
        """Return the option with this name, or `None`."""
        return next((option for option in self.all_options if option.name == name), None)

    def slot(self, name: str) -> Slot | None:
        """Return the file argument with this name, or `None`."""
        return next((slot for slot in (*self.slots, *self.system_slots) if slot.name == name), None)

    def missing(self, request: Request) -> list[Slot]:
        """Return the required file arguments for which the request has no file."""
        empty = [slot for slot in self.slots if not request.files_in(slot)]
        if self.system_slots and not request.systems:
            empty.append(self.system_slots[0])
        return [slot for slot in empty if slot.required]

    def run(self, request: Request, cache: Cache) -> Outcome:
        """Validate a request and return its result. Every interface calls this."""
        if missing := self.missing(request):
            raise InputError(f"Add the {missing[0].label.lower()}.", SetOption(missing[0].name))
        chosen = (role for owner in (request, *request.systems) for role in owner.get(COLUMNS))
        if unknown := [role for role in chosen if role not in self.roles]:
            advice = f"Use {listed(self.roles, 12)}." if self.roles else "Leave it out."
            raise InputError(f"This task has no column role {quoted(unknown[0])}. {advice}")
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
    """The task and the request that produced a result."""

    task: Task[object]
    request: Request


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class HasOrigin:
    """A result that records its task and request, so that it can be saved."""

    origin: Origin | None = None


def _anchored(data: Data) -> Data:
    """Make a file's path absolute, so that it survives a change of working directory."""
    if isinstance(data, File) and isinstance(data.content, Path):
        return replace(data, content=data.content.absolute())
    return data
