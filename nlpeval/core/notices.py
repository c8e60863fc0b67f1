"""What users are told: notices about a result, the error for bad input, and what mends either.

A message never spells a flag or a keyword. It carries a remedy, which each interface spells its
own way: the terminal as a flag, Python as a keyword, a page as a control that applies it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from nlpeval.core.score import Record


@dataclass(frozen=True)
class SetOption:
    """Give an option or a file, for one system or for all. With no value, the user chooses."""

    name: str
    value: str | float | tuple[str, ...] | None = None
    system: str | None = None

    def as_keyword(self) -> str:
        value = list(self.value) if isinstance(self.value, tuple) else self.value
        spelled = "..." if value is None else repr(value)
        if self.system is not None:
            spelled = f"{{{self.system!r}: {spelled}}}"
        return f"{self.name}={spelled}"

    def to_dict(self) -> Record:
        value = list(self.value) if isinstance(self.value, tuple) else self.value
        return {"setting": self.name, "value": value, "system": self.system}


@dataclass(frozen=True)
class ChooseColumn:
    """Say which of a file's columns plays a role."""

    role: str
    columns: tuple[str, ...]

    def as_keyword(self) -> str:
        return f"columns={{{self.role!r}: ...}}"

    def to_dict(self) -> Record:
        return {"setting": "columns", "role": self.role}


@dataclass(frozen=True)
class TuneMetric:
    """Change a setting of the metrics that have it."""

    setting: str  # As it follows a metric's name: `nfc=false`.

    def as_keyword(self) -> str:
        return f"metrics='NAME:{self.setting}'"

    def to_dict(self) -> Record:
        return {"setting": "metrics", "suffix": f":{self.setting}"}


Remedy = SetOption | ChooseColumn | TuneMetric


class Severity(StrEnum):
    WARNING = "warning"  # The number is probably not what the user wants.
    INFO = "info"

    @property
    def heading(self) -> str:
        return "Warning" if self is Severity.WARNING else "Notice"


@dataclass(frozen=True)
class Notice:
    """Something to know about a result.

    Attributes:
        code: A name for programs, which stays the same in every release.
        message: The facts, for people.
        severity: `"warning"` if the number is probably not the one wanted, else `"info"`.
        remedy: The setting that mends it, if one does. `str(notice)` spells it as a keyword.
    """

    code: str
    message: str
    severity: Severity = Severity.INFO
    remedy: Remedy | None = None

    def __str__(self) -> str:
        return _with_keyword(self.message, self.remedy)

    def to_dict(self) -> Record:
        """The notice as it stands in the JSON output."""
        record: Record = {
            "code": self.code,
            "severity": str(self.severity),
            "message": self.message,
        }
        if self.remedy:
            record["remedy"] = self.remedy.to_dict()
        return record


def warning(code: str, message: str, remedy: Remedy | None = None) -> Notice:
    return Notice(code, message, Severity.WARNING, remedy)


def warnings_first(notices: Iterable[Notice]) -> list[Notice]:
    """Each notice once."""
    return sorted(dict.fromkeys(notices), key=lambda notice: notice.severity != Severity.WARNING)


class InputError(ValueError):
    """Input that cannot be scored.

    Attributes:
        message: The place, the cause and the fix.
        remedy: The setting that mends it, if one does. `str(error)` spells it as a keyword.
    """

    def __init__(self, message: str = "", remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.remedy = remedy

    def __str__(self) -> str:
        return _with_keyword(self.message, self.remedy)


def _with_keyword(message: str, remedy: Remedy | None) -> str:
    return f"{message} Use {remedy.as_keyword()}" if remedy else str(message)
