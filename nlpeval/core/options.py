"""The arguments that a task accepts: file arguments (called slots) and options.

A task declares each argument once. Its command-line flag, its Python keyword and its widget are
generated from that declaration.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError
from nlpeval.utils.wording import quoted

T = TypeVar("T")
Whole = TypeVar("Whole", int, int | None)
ColumnChoices = Mapping[str, str | Sequence[str]]  # From a role to the columns that fill it.


@dataclass(frozen=True, kw_only=True)
class Argument:
    """A named input of a task: either a file argument (`Slot`) or a setting (`Option`)."""

    name: str  # The keyword in Python.
    label: str  # Its name on a page.
    help: str  # Shown in every interface, so it names no flag or keyword.
    flags: tuple[str, ...] = ()  # Its flags, if they are not `--the-name`.

    @property
    def flag(self) -> str:
        """Its main command-line flag."""
        return self.flags[0] if self.flags else f"--{self.name.replace('_', '-')}"


@dataclass(frozen=True, kw_only=True)
class Slot(Argument):
    """An argument that takes one or more files."""

    several: bool = False  # In a system's slot: whether one system may have several files.
    required: bool = True
    when_optional: str = "optional"  # Shown after the label of an optional slot.
    positional: bool = True  # Whether it needs no flag on the command line.
    takes_text: bool = False  # Whether its lines may be given in place of a file.
    takes_rows: bool = False  # With `as_list`: whether a list of records or values is one table.
    # In a system's slot: what is typed before each file to label it, such as `METRIC=`.
    labelled_by: str = ""
    is_only_shown: bool = False  # No score depends on it, so it need not be saved.
    # If it takes folders: whether one of their files is read. Only those are saved.
    reads_member: Callable[[File], bool] | None = None
    # If one value in Python can stand for several files: those, by name.
    named_parts: Callable[[Data], Mapping[str, Data]] | None = None


@dataclass(frozen=True, kw_only=True)
class Option(Argument, Generic[T]):
    """A setting of the request, or of each system. Each type of value has a subclass."""

    default: T
    per_system: bool = False
    unset: str = ""  # What leaving it out means, in a few words.

    def is_by_system(self, value: object) -> bool:
        """Return whether a keyword's value is a dict with a value for each system."""
        return self.per_system and isinstance(value, Mapping)

    def split_by_system(self, value: Any) -> tuple[object, Mapping[Any, object]]:
        """Split a keyword's value into the value that all systems share, and a dict by system."""
        return (None, value) if self.is_by_system(value) else (value, {})

    def could_be(self, word: str) -> bool:
        """Return whether the text after `SYSTEM=` could be a value of this option."""
        return True

    def combined(self, shared: T, own: T) -> T:
        """Combine the option's value for all systems with the value given for one system."""
        return own

    def from_python(self, value: Any) -> T:
        """Convert a Python keyword's value to the form that a request holds."""
        same: T = value
        return same

    def from_words(self, words: Sequence[str]) -> T:
        """Parse the command-line values, of which there is one for each use of the flag."""
        return self.from_python(words[-1])

    def to_words(self, value: T) -> list[str]:
        """Return the command-line values that `from_words` would parse as this value."""
        return [str(value)]


@dataclass(frozen=True, kw_only=True)
class Text(Option[str | None]):
    """An option whose value is free text."""

    default: str | None = None


@dataclass(frozen=True, kw_only=True)
class OneOf(Option[T]):
    """An option whose value is one of a list of choices."""

    choices: Callable[[], Sequence[str]]
    are_many: bool = False  # Too many to list in the help.


@dataclass(frozen=True, kw_only=True)
class Switch(Option[bool]):
    """An option that is on or off."""

    default: bool = False

    def from_words(self, words: Sequence[str]) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class Integer(Option[Whole]):
    """An option whose value is a whole number."""

    least: int = 0

    def from_words(self, words: Sequence[str]) -> Whole:
        return _number(self, words[-1], int, "a whole number")


@dataclass(frozen=True, kw_only=True)
class Number(Option[float | None]):
    """An option whose value is a real number."""

    default: float | None = None

    def from_words(self, words: Sequence[str]) -> float:
        return _number(self, words[-1], float, "a number")


@dataclass(frozen=True, kw_only=True)
class CommaList(Option[tuple[str, ...]]):
    """An option whose value is a comma-separated list of words."""

    default: tuple[str, ...] = ()

    def from_python(self, value: str | Iterable[object]) -> tuple[str, ...]:
        words = value.split(",") if isinstance(value, str) else map(str, value)
        stripped = tuple(word.strip() for word in words)
        return stripped if any(stripped) else ()

    def to_words(self, value: tuple[str, ...]) -> list[str]:
        return [",".join(value)]


@dataclass(frozen=True, kw_only=True)
class ManyOf(Option[tuple[str, ...]]):
    """An option with several names as its value, such as metrics."""

    usual: Callable[[], Mapping[str, str]]  # From a name to its title.
    # Raises an `InputError` for a name that a visitor to the dashboard may not type.
    check_typed: Callable[[str], None] | None = None

    def from_python(self, value: str | Iterable[str]) -> tuple[str, ...]:
        return (value,) if isinstance(value, str) else tuple(value)

    def from_words(self, words: Sequence[str]) -> tuple[str, ...]:
        return tuple(words)

    def to_words(self, value: tuple[str, ...]) -> list[str]:
        return list(value)


@dataclass(frozen=True, kw_only=True)
class ColumnsByRole(Option[ColumnChoices]):
    """An option that assigns columns to roles. An empty name leaves the role unassigned."""

    default: ColumnChoices = field(default_factory=dict)

    def split_by_system(self, value: object) -> tuple[object, Mapping[Any, object]]:
        if not isinstance(value, Mapping):
            return value, {}
        own = {system: each for system, each in value.items() if isinstance(each, Mapping)}
        return {role: names for role, names in value.items() if role not in own}, own

    def could_be(self, word: str) -> bool:
        return "=" in word  # A system may be named like a role.

    def combined(self, shared: ColumnChoices, own: ColumnChoices) -> ColumnChoices:
        return {**shared, **own}

    def from_python(self, value: ColumnChoices) -> ColumnChoices:
        return {role: tuple(as_list(names)) for role, names in value.items()}

    def from_words(self, words: Sequence[str]) -> ColumnChoices:
        """Parse `ROLE=NAME` pairs.

        >>> COLUMNS.from_words(["reference=a", "reference=b"])
        {'reference': ('a', 'b')}
        """
        choices: dict[str, list[str]] = {}
        for word in words:
            role, equals, name = word.partition("=")
            if not equals:
                raise InputError(
                    f"{quoted(role)} is not a valid choice of column. Write ROLE=NAME, as in "
                    "candidate=output."
                )
            choices.setdefault(role.strip().lower(), []).append(name.strip())
        return self.from_python(choices)

    def to_words(self, value: ColumnChoices) -> list[str]:
        return [f"{role}={name}" for role, names in value.items() for name in as_list(names)]


def as_list(names: str | Sequence[str]) -> Sequence[str]:
    """Return one name or several as a sequence."""
    return [names] if isinstance(names, str) else names


def _number(option: Argument, word: str, convert: Callable[[str], T], kind: str) -> T:
    try:
        return convert(word)
    except ValueError:
        raise InputError(f"{option.label}: {quoted(word)} is not {kind}.") from None


COLUMNS = ColumnsByRole(
    name="columns",
    label="Columns",
    help="Which column to use for a role, such as the candidate, if it is not recognised.",
    flags=("--column",),
    per_system=True,
)
KEEP_MARKUP = Switch(
    name="keep_markup",
    label="Keep markup",
    help="Score reasoning blocks, special tokens and subword marks as text, without removing them.",
)
STRIP_MARKUP = Switch(
    name="strip_markup",
    label="Strip wrappers",
    help="Also remove what surrounds the texts: quotes, ids, tags, or an opening like “Answer:”.",
)
ACCEPT = ManyOf(
    name="accept",
    label="Accepted questions",
    help="When nlpeval stops to ask about the files, give the question's code (or “all”) to "
    "score them as they are.",
    default=(),
    usual=dict,
)
GROUP_RUNS = Switch(
    name="group_runs",
    label="Group runs",
    help="Average the systems whose names differ only in a seed or a run number.",
)
