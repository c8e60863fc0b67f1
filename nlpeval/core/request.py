"""The `Request`: a task with its files and options, as built by Python, the CLI or a page."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar, cast

from nlpeval.core.files import Data, File
from nlpeval.core.options import Argument, Option, Slot

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """Files and options, each by the name of its argument. An absent option has its default."""

    files: Mapping[str, tuple[Data, ...]] = field(default_factory=dict)
    options: Mapping[str, object] = field(default_factory=dict)

    def files_in(self, slot: Slot) -> tuple[Data, ...]:
        """Return the files that were given for a file argument."""
        return self.files.get(slot.name, ())

    def file(self, slot: Slot) -> Data:
        """Return the file that was given for a required file argument."""
        return self.files[slot.name][0]

    def optional_file(self, slot: Slot) -> Data | None:
        """Return the first file that was given for a file argument, or `None` if there is none."""
        return next(iter(self.files_in(slot)), None)

    def get(self, option: Option[T]) -> T:
        """Return an option's value, or its default."""
        return cast(T, self.options.get(option.name, option.default))

    def with_files(self, slot: Slot, *files: Data) -> Self:
        """Return a copy in which a file argument has exactly these files."""
        others = {name: kept for name, kept in self.files.items() if name != slot.name}
        return replace(self, files={**others, slot.name: files} if files else others)

    def with_option(self, option: Option[T], value: T) -> Self:
        """Return a copy in which the option has this value."""
        others = {name: kept for name, kept in self.options.items() if name != option.name}
        is_default = value == option.default
        return replace(self, options=others if is_default else {**others, option.name: value})

    def only(self, *arguments: Argument) -> Self:
        """Return a copy with only these file arguments and options."""
        names = {argument.name for argument in arguments}
        return replace(
            self,
            files={name: files for name, files in self.files.items() if name in names},
            options={name: value for name, value in self.options.items() if name in names},
        )

    def without(self, *arguments: Argument) -> Self:
        """Return a copy without these file arguments and options."""
        names = {argument.name for argument in arguments}
        return replace(
            self,
            files={name: files for name, files in self.files.items() if name not in names},
            options={name: value for name, value in self.options.items() if name not in names},
        )

    @property
    def cache_key(self) -> Hashable:
        """A key that is equal only for the same options and the same file contents."""
        files = {name: tuple(map(_fingerprint, files)) for name, files in self.files.items()}
        return frozenset(files.items()), repr(sorted(self.options.items()))


@dataclass(frozen=True, kw_only=True)
class SystemInputs(Inputs):
    """A system with its own files, and the options in which it differs from the request."""

    name: str


@dataclass(frozen=True, kw_only=True)
class Request(Inputs):
    """A task with its gold files, options and systems. It is immutable."""

    task: str
    systems: tuple[SystemInputs, ...] = ()

    def get(self, option: Option[T], system: SystemInputs | None = None) -> T:
        """Return the system's own value of an option, else the request's, else the default."""
        if system is not None and option.name in system.options:
            return option.combined(super().get(option), system.get(option))
        return super().get(option)

    def system(self, name: str | None) -> SystemInputs | None:
        """Return the system with this name, or `None`."""
        return next((system for system in self.systems if system.name == name), None)

    def all_files(self) -> list[Data]:
        """Return the files of the request and of all its systems."""
        owners = (self, *self.systems)
        return [data for owner in owners for files in owner.files.values() for data in files]

    def with_system(self, name: str, new: SystemInputs) -> Self:
        """Return a copy in which `new` replaces the system with this name."""
        systems = (new if system.name == name else system for system in self.systems)
        return replace(self, systems=tuple(systems))

    def with_each_slot(self, change: Callable[[str, Sequence[Data]], Iterable[Data]]) -> Self:
        """Return a copy in which each file argument's files are `change(its name, its files)`."""

        def files_of(owner: Inputs) -> dict[str, tuple[Data, ...]]:
            changed = {name: tuple(change(name, files)) for name, files in owner.files.items()}
            return {name: files for name, files in changed.items() if files}

        systems = tuple(replace(system, files=files_of(system)) for system in self.systems)
        return replace(self, files=files_of(self), systems=systems)

    def gold(self, *arguments: Argument) -> Self:
        """Return a copy with only these file arguments and options, and no systems."""
        return replace(super().only(*arguments), systems=())

    def only(self, *arguments: Argument) -> Self:
        """Return a copy in which the request and each system have only these arguments."""
        systems = tuple(system.only(*arguments) for system in self.systems)
        return replace(self.gold(*arguments), systems=systems)

    def each_system(self, *arguments: Argument) -> list[Self]:
        """Return a separate request for each system, with only these file arguments and options."""
        part = self.only(*arguments)
        return [replace(part, systems=(system,)) for system in part.systems]

    @property
    def cache_key(self) -> Hashable:
        return (
            self.task,
            super().cache_key,
            tuple((system.name, system.cache_key) for system in self.systems),
        )


def _fingerprint(data: Data) -> Hashable:
    return data.fingerprint if isinstance(data, File) else _Identity(data)


@dataclass(frozen=True, eq=False)
class _Identity:
    """A key that compares Python data by identity, and keeps it alive so its id stays unique."""

    data: Data

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.data is self.data

    def __hash__(self) -> int:
        return id(self.data)
