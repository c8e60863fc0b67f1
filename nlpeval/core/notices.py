"""Warnings and notes about a result, the error for bad input, and suggested fixes (remedies).

A message never names a flag or a keyword. It carries a remedy, which the terminal prints as a flag,
Python as a keyword, and a page as a control that applies it.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from nlpeval.core.reading import FileReading
from nlpeval.core.score import Record
from nlpeval.core.view import Selection, selection_text
from nlpeval.utils.wording import joined

_SUBJECTS_IN_FULL = 3


@dataclass(frozen=True)
class SetOption:
    """A suggested fix that sets an option or adds a file. With no value, the user chooses one."""

    name: str
    value: str | float | tuple[str, ...] | None = None
    system: str | None = None
    label: str = ""  # The file's label, in a slot that labels its files.

    @property
    def plain_value(self) -> str | float | list[str] | None:
        return list(self.value) if isinstance(self.value, tuple) else self.value

    def as_keyword(self) -> str:
        if self.system is not None:
            return SetForEach((self,)).as_keyword()
        return f"{self.name}={_as_python(self.plain_value)}"

    def to_dict(self) -> Record:
        return {"setting": self.name, "value": self.plain_value, "system": self.system}


@dataclass(frozen=True)
class SetForEach:
    """A suggested fix that sets one option to a separate value for each of several systems."""

    settings: tuple[SetOption, ...]

    def as_keyword(self) -> str:
        first = self.settings[0]
        by_system = {each.system: each.plain_value for each in self.settings}
        return f"{first.name}={_as_python({first.label: by_system} if first.label else by_system)}"

    def to_dict(self) -> Record:
        by_system = {each.system: each.plain_value for each in self.settings}
        return {"setting": self.settings[0].name, "by_system": by_system}


def _as_python(value: object) -> str:
    if isinstance(value, Mapping):
        entries = (f"{key!r}: {_as_python(each)}" for key, each in value.items())
        return f"{{{', '.join(entries)}}}"
    return "..." if value is None else repr(value)


@dataclass(frozen=True)
class ChooseColumn:
    """A suggested fix that says which column of a file has a role, such as the reference."""

    role: str
    columns: tuple[str, ...]
    system: str | None = None  # The system that the file belongs to.
    takes_several: bool = field(default=False, compare=False)
    value: tuple[str, ...] = ()  # The columns to choose. With none, the user picks from `columns`.
    # The `columns` argument of the call, which the new keyword replaces and so must repeat.
    earlier: Mapping[str, Any] = field(default_factory=dict, compare=False, kw_only=True)

    def as_keyword(self) -> str:
        value = self.value[0] if len(self.value) == 1 else list(self.value) or None
        choice: dict[str, Any] = {self.role: value}
        # A system may be named like a role that was chosen, and then cannot have its own entry.
        if self.system and isinstance(own := self.earlier.get(self.system, {}), Mapping):
            choice = {self.system: {**own, **choice}}
        return f"columns={_as_python({**self.earlier, **choice})}"

    def to_dict(self) -> Record:
        return {"setting": "columns", "role": self.role}


@dataclass(frozen=True)
class TuneMetric:
    """A suggested fix that changes one setting in every metric that has it."""

    setting: str  # As it follows a metric's name: `nfc=false`.

    def as_keyword(self) -> str:
        return f"metrics='NAME:{self.setting}'"

    def to_dict(self) -> Record:
        return {"setting": "metrics", "suffix": f":{self.setting}"}


@dataclass(frozen=True)
class SelectRows:
    """A suggested action that selects the rows that a notice is about."""

    selection: Selection
    system: str | None = field(default=None, compare=False)  # The one to bring into focus.

    def as_keyword(self) -> str:
        return f".where({selection_text(self.selection)!r})"

    def to_dict(self) -> Record:
        return {"setting": "where", "value": selection_text(self.selection)}


Remedy = SetOption | SetForEach | ChooseColumn | TuneMetric | SelectRows


@dataclass(frozen=True)
class Alternative:
    """One way to read an ambiguous input, and the setting that chooses it."""

    label: str  # What it does, as a button would say it: "Pair the rows by position".
    remedy: Remedy


class Severity(StrEnum):
    """How much a notice matters."""

    WARNING = "warning"  # The number is probably not what the user wants.
    INFO = "info"

    @property
    def heading(self) -> str:
        return "Warning" if self is Severity.WARNING else "Notice"


@dataclass(frozen=True)
class _MessageParts:
    """The parts of a message, kept so that notices about several files can be merged."""

    statement: str
    evidence: tuple[tuple[str, str], ...]  # By subject.

    def __str__(self) -> str:
        """Return the message, with the evidence in brackets after its first sentence."""
        subjects, facts = zip(*self.evidence, strict=True)
        names = _short_names(subjects)
        if len(set(facts)) > 1:
            entries = [f"{name}: {fact}" for name, fact in zip(names, facts, strict=True)]
            more = ["…"] if len(entries) > _SUBJECTS_IN_FULL else []
            facts = ("; ".join([*entries[:_SUBJECTS_IN_FULL], *more]),)
        first, *others = re.split(r"(?=[.?](?: |$))", self.statement, maxsplit=1)
        brackets = f" ({facts[0]})" if facts[0] else ""
        return f"{joined(names)}: {first}{brackets}{''.join(others)}"


def _short_names(subjects: Sequence[str]) -> Sequence[str]:
    """Return file names without their folders, if they are still distinct."""
    names = [subject.rpartition("/")[2] for subject in subjects]
    return names if len(set(names)) == len(names) > 1 else subjects


@dataclass(frozen=True)
class Notice:
    """A warning or a piece of information about a result.

    Attributes:
        code: A name for programs, which stays the same in every release.
        message: The text to show.
        severity: `"warning"` if the number is probably not the one wanted, else `"info"`.
        remedy: The setting that fixes it, if one does. `str(notice)` spells it as a keyword.
    """

    code: str
    message: str
    severity: Severity = Severity.INFO
    remedy: Remedy | None = None
    _parts: _MessageParts | None = field(default=None, repr=False, compare=False, kw_only=True)
    # If it is a question, the possible answers; see `inputs/questions.py`.
    choices: tuple[Alternative, ...] = field(default=(), repr=False, kw_only=True)

    def __str__(self) -> str:
        return _with_keyword(self.message, self.remedy)

    def to_dict(self) -> Record:
        """Return the notice as it appears in the JSON output."""
        record: Record = {
            "code": self.code,
            "severity": str(self.severity),
            "message": self.message,
        }
        if self.remedy:
            record["remedy"] = self.remedy.to_dict()
        return record


def warning(code: str, message: str, remedy: Remedy | None = None) -> Notice:
    """Return a notice with the severity `warning`."""
    return Notice(code, message, Severity.WARNING, remedy)


def notice_about(
    subject: str,
    code: str,
    statement: str,
    remedy: Remedy | None = None,
    *,
    evidence: str = "",
    severity: Severity = Severity.INFO,
) -> Notice:
    """Return a notice about one system or file.

    Notices with the same statement are merged into one, so put anything that differs between
    systems, such as a count, in `evidence`.

    >>> notices = [notice_about(name, "blank", "it has blanks. Fill them.", evidence=rows)
    ...            for name, rows in [("a", "row 1"), ("b", "row 7")]]
    >>> print(*merge_notices(notices))
    a and b: it has blanks (a: row 1; b: row 7). Fill them.
    """
    parts = _MessageParts(statement, ((subject, evidence),))
    return Notice(code, str(parts), severity, remedy, _parts=parts)


def warning_about(
    subject: str, code: str, statement: str, remedy: Remedy | None = None, *, evidence: str = ""
) -> Notice:
    """Return a warning about one system or file. See `notice_about`."""
    return notice_about(
        subject, code, statement, remedy, evidence=evidence, severity=Severity.WARNING
    )


def merge_notices(notices: Iterable[Notice]) -> list[Notice]:
    """Merge notices that say the same about several systems, and put the warnings first."""
    alike: dict[Hashable, list[Notice]] = {}
    for notice in dict.fromkeys(notices):
        alike.setdefault(_merge_key(notice), []).append(notice)
    return sorted(map(_merged, alike.values()), key=lambda each: each.severity != Severity.WARNING)


def _merge_key(notice: Notice) -> Hashable:
    if notice._parts is None:
        return notice
    remedy = notice.remedy
    is_for_a_system = isinstance(remedy, SetOption) and remedy.system is not None
    setting = remedy.name if isinstance(remedy, SetOption) and is_for_a_system else remedy
    return notice.code, notice.severity, notice._parts.statement, setting


def _merged(notices: Sequence[Notice]) -> Notice:
    first, all_parts = notices[0], [notice._parts for notice in notices if notice._parts]
    if len(all_parts) < 2:
        return first
    facts: dict[str, list[str]] = {}
    for subject, fact in (pair for parts in all_parts for pair in parts.evidence):
        facts.setdefault(subject, []).append(fact)
    evidence = tuple(
        (subject, "; ".join(filter(None, details))) for subject, details in facts.items()
    )
    parts = _MessageParts(all_parts[0].statement, evidence)
    remedy = first.remedy and _for_each([each.remedy for each in notices if each.remedy])
    by_label: dict[str, list[Remedy]] = {}
    for choice in (choice for each in notices for choice in each.choices):
        by_label.setdefault(choice.label, []).append(choice.remedy)
    choices = tuple(Alternative(label, _for_each(each)) for label, each in by_label.items())
    return replace(first, message=str(parts), remedy=remedy, choices=choices, _parts=parts)


def _for_each(remedies: Sequence[Remedy]) -> Remedy:
    """Combine suggested fixes that set the same option for different systems into one."""
    settings = dict.fromkeys(each for each in remedies if isinstance(each, SetOption))
    return SetForEach(tuple(settings)) if len(settings) > 1 else remedies[0]


class InputError(ValueError):
    """Input that cannot be scored.

    Attributes:
        message: The place, the cause and the fix.
        remedy: The setting that fixes it, if one does. `str(error)` spells it as a keyword.
        choices: If the input is ambiguous, each way to read it and the setting that selects it.
        reading: If a column must be chosen, the file's columns and first rows.
    """

    def __init__(
        self,
        message: str = "",
        remedy: Remedy | None = None,
        *,
        choices: Sequence[Alternative] = (),
        reading: FileReading | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.remedy = remedy
        self.choices = tuple(choices)
        self.reading = reading

    def __str__(self) -> str:
        return self.spelled(lambda remedy: remedy.as_keyword())

    def spelled(self, spell: Callable[[Remedy], str]) -> str:
        """Return the message with its suggested fixes, written by `spell` as flags or keywords."""
        if self.choices:
            lines = (f"  {choice.label}: {spell(choice.remedy)}" for choice in self.choices)
            return "\n".join([self.message, *lines])
        setting = spell(self.remedy) if self.remedy else ""
        return f"{self.message} Use {setting}" if setting else str(self.message)


def _with_keyword(message: str, remedy: Remedy | None) -> str:
    return f"{message} Use {remedy.as_keyword()}" if remedy else str(message)
