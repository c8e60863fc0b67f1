"""What a task can be given: slots for files, and options.

A task declares each once. Its flags, its keywords and its widgets all come from that.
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
    """Anything that a request holds by name."""

    name: str  # The keyword in Python.
    label: str  # On a page.
    help: str  # For every interface, so with no flag or keyword in it.
    flags: tuple[str, ...] = ()  # Only if they are not `--the-name`.

    @property
    def flag(self) -> str:
        return self.flags[0] if self.flags else f"--{self.name.replace('_', '-')}"


@dataclass(frozen=True, kw_only=True)
class Slot(Argument):
    """A place for files."""

    several: bool = False  # In a system's slot: whether one system may have several files.
    required: bool = True
    when_optional: str = "optional"  # After its label on a page, if it is not required.
    positional: bool = True  # On the command line; else it follows its flag.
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
    """A setting of the request, or of each system. Its kind is one of the classes below."""

    default: T
    per_system: bool = False
    unset: str = ""  # What leaving it out means, in a few words.

    def is_by_system(self, value: object) -> bool:
        """Whether a keyword's value gives each system its own."""
        return self.per_system and isinstance(value, Mapping)

    def split_by_system(self, value: Any) -> tuple[object, Mapping[Any, object]]:
        """Return the part of a keyword's value for all systems, or `None`, and each one's own."""
        return (None, value) if self.is_by_system(value) else (value, {})

    def could_be(self, word: str) -> bool:
        """Whether what follows `NAME=` could be a system's own value."""
        return True

    def combined(self, shared: T, own: T) -> T:
        """What holds for a system that has a value of its own."""
        return own

    def from_python(self, value: Any) -> T:
        """The value as a request holds it."""
        same: T = value
        return same

    def from_words(self, words: Sequence[str]) -> T:
        """The value from what was typed, a word for each time that its flag was given."""
        return self.from_python(words[-1])

    def to_words(self, value: T) -> list[str]:
        """What `from_words` would read as this value."""
        return [str(value)]


@dataclass(frozen=True, kw_only=True)
class Text(Option[str | None]):
    default: str | None = None


@dataclass(frozen=True, kw_only=True)
class OneOf(Option[T]):
    choices: Callable[[], Sequence[str]]
    are_many: bool = False  # Too many to list in the help.


@dataclass(frozen=True, kw_only=True)
class Switch(Option[bool]):
    default: bool = False

    def from_words(self, words: Sequence[str]) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class Integer(Option[Whole]):
    least: int = 0

    def from_words(self, words: Sequence[str]) -> Whole:
        return _number(self, words[-1], int, "a whole number")


@dataclass(frozen=True, kw_only=True)
class Number(Option[float | None]):
    default: float | None = None

    def from_words(self, words: Sequence[str]) -> float:
        return _number(self, words[-1], float, "a number")


@dataclass(frozen=True, kw_only=True)
class CommaList(Option[tuple[str, ...]]):
    """Words that are typed in one go, with commas between them."""

    default: tuple[str, ...] = ()

    def from_python(self, value: str | Iterable[object]) -> tuple[str, ...]:
        words = value.split(",") if isinstance(value, str) else map(str, value)
        stripped = tuple(word.strip() for word in words)
        return stripped if any(stripped) else ()

    def to_words(self, value: tuple[str, ...]) -> list[str]:
        return [",".join(value)]


@dataclass(frozen=True, kw_only=True)
class ManyOf(Option[tuple[str, ...]]):
    """Several names, such as metrics: from a list of usual ones, or typed."""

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
    """A blank name says that no column plays the role."""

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
        """
        >>> COLUMNS.from_words(["reference=a", "reference=b"])
        {'reference': ('a', 'b')}
        """
        choices: dict[str, list[str]] = {}
        for word in words:
            role, equals, name = word.partition("=")
            if not equals:
                raise InputError(
                    f"{quoted(role)} does not choose a column. Write ROLE=NAME, as in "
                    "candidate=output."
                )
            choices.setdefault(role.strip().lower(), []).append(name.strip())
        return self.from_python(choices)

    def to_words(self, value: ColumnChoices) -> list[str]:
        return [f"{role}={name}" for role, names in value.items() for name in as_list(names)]


def as_list(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _number(option: Argument, word: str, convert: Callable[[str], T], kind: str) -> T:
    try:
        return convert(word)
    except ValueError:
        raise InputError(f"{option.label}: {quoted(word)} is not {kind}.") from None


COLUMNS = ColumnsByRole(
    name="columns",
    label="Columns",
    help="The column that plays a role, where its name is not a usual one.",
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
    help="The code of a question about the files, to score them as they are. “all” accepts any.",
    default=(),
    usual=dict,
)
GROUP_RUNS = Switch(
    name="group_runs",
    label="Group runs",
    help="Take systems whose names differ only in a seed or a run's number as one: their mean.",
)
