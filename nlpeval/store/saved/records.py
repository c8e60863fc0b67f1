"""The JSON form of requests and views, as used in `.nlpeval` files and in the dashboard's store.

A `View` is written field by field. A `Request` holds files, so it is first turned into a
`RequestRecord`, which refers to copies of them. Values that equal their default are left out.
"""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, Field, StrictBool, StrictInt, TypeAdapter, ValidationError

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.options import ColumnsByRole, CommaList, Integer, ManyOf, Number, Slot, Switch
from nlpeval.core.request import Inputs, Request, SystemInputs
from nlpeval.core.task import Task
from nlpeval.store.saved.copies import as_files
from nlpeval.utils.wording import quoted, shortened

T = TypeVar("T")
Tasks = Mapping[str, Task[object]]  # By name.
VERSION: Literal[2] = 2

# The type of each kind of option. Any other kind holds text.
_OPTION_TYPES: Mapping[type, Any] = {
    Switch: StrictBool,
    Integer: StrictInt,
    Number: float | None,
    CommaList: tuple[str, ...],
    ManyOf: tuple[str, ...],
    ColumnsByRole: dict[str, tuple[str, ...]],
}
# The defaults of format 1 that have changed since. A record does not list default values.
_VERSION_1_DEFAULTS: Mapping[str, Mapping[str, Any]] = {
    "score": {"keep_unreferenced": True},  # Such segments may have tags.
    "rank": {"metrics": ["mrr@10", "ndcg@10", "map", "recall@1000"], "relevance_level": 1},
    # In the studies, tags are stored with a checksum of the outputs, which must not change.
    **{study: {"keep_markup": True} for study in ("bias", "correlate", "stress")},
}


class RecordError(InputError):
    """A record is invalid. The message is a clause, which the caller puts into a sentence."""


class Record(BaseModel, extra="forbid", defer_build=True):
    """A JSON object that may have no unknown keys."""


class FileRecord(Record):
    """A file's name, and the SHA-256 of its copy."""

    name: str
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")] | None = None
    path: str | None = None  # For a file that is too large to copy. Only the store uses it.
    may_be_text: bool = False
    label: str = ""


class _InputsRecord(Record):
    files: dict[str, Annotated[list[FileRecord], Field(min_length=1)]] = {}
    options: dict[str, Any] = {}


class SystemRecord(_InputsRecord):
    """A system's name, files and options."""

    name: str


class RequestRecord(_InputsRecord):
    """A request's task, files, options and systems, and the format that it was written in."""

    task: str
    systems: tuple[SystemRecord, ...] = ()
    version: Literal[1, 2] = 1


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(value: object) -> str:
    """Return a record or a view as JSON."""
    plain = _adapter(type(value)).dump_python(value, exclude_defaults=True, by_alias=True)
    return json.dumps(plain, allow_nan=False)  # Pydantic's writer fails on a lone surrogate.


def from_json(kind: type[T], text: str | bytes) -> T:
    """Parse JSON as a record or a view, or raise a `RecordError`."""
    try:
        return validate(kind, json.loads(text))
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "its content"
        raise RecordError(f"{shortened(place)} is not valid") from None
    except (ValueError, RecursionError):
        raise RecordError("its settings are not valid JSON") from None


def validate(kind: type[T], plain: object) -> T:
    """Convert parsed JSON to a type, or raise pydantic's `ValidationError`."""
    value: T = _adapter(kind).validate_python(plain)
    return value


def encode_request(
    request: Request, task: Task[object], store_file: Callable[[Slot, File], FileRecord | None]
) -> RequestRecord:
    """Return the record of a request.

    Args:
        request: The request.
        task: Its task.
        store_file: Stores a copy of a file and returns its record, or `None` to leave it out.
    """

    def fields(owner: Inputs) -> dict[str, Any]:
        files: dict[str, list[FileRecord]] = {}
        for name, data in owner.files.items():
            slot = _slot(task, name, (*task.slots, *task.system_slots))
            for file in as_files(slot, data, _name_for_data(task, owner, slot)):
                if record := store_file(slot, file):
                    record.label = file.label
                    files.setdefault(name, []).append(record)
        options = {name: _json_value(value) for name, value in owner.options.items()}
        return {"files": files, "options": options}

    systems = tuple(SystemRecord(name=system.name, **fields(system)) for system in request.systems)
    record = RequestRecord(version=VERSION, task=request.task, systems=systems, **fields(request))
    try:  # Never write a record that could not be read back.
        decode_request(record, {task.name: task}, lambda file: File(file.name, b""))
    except RecordError as error:
        raise InputError(f"This analysis cannot be saved: {error.message}.") from None
    return record


def _name_for_data(task: Task[object], owner: Inputs, slot: Slot) -> str:
    """Return the file name under which an argument's list, dict or DataFrame is saved."""
    if not isinstance(owner, SystemInputs):
        return slot.name
    return owner.name if slot == task.system_slots[0] else f"{owner.name}.{slot.name}"


def _json_value(value: object) -> object:
    """Convert the option values that JSON cannot hold: NumPy's numbers, infinity and NaN."""
    if isinstance(value, np.generic):
        value = value.item()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def decode_request(
    record: RequestRecord, tasks: Tasks, load_file: Callable[[FileRecord], File]
) -> Request:
    """Return the request in a record, or raise a `RecordError` if it does not fit its task."""
    if (task := tasks.get(record.task)) is None:
        raise RecordError(f"there is no task {quoted(record.task)}")
    if record.version == 1:
        record = _upgrade_version_1(record)

    def fields(owner: _InputsRecord, slots: Sequence[Slot]) -> dict[str, Any]:
        files = {}
        for name, records in owner.files.items():
            if not _slot(task, name, slots).several and len(records) > 1:
                raise RecordError(f"{quoted(name)} has more than one file")
            files[name] = tuple(replace(load_file(each), label=each.label) for each in records)
        options = {name: _option_value(task, name, value) for name, value in owner.options.items()}
        return {"files": files, "options": options}

    systems = {}
    for system in record.systems:
        if system.name in systems:
            raise RecordError("two systems have the same name")
        if not task.system_slots or task.system_slots[0].name not in system.files:
            raise RecordError(f"the system {quoted(system.name)} has no outputs")
        systems[system.name] = SystemInputs(name=system.name, **fields(system, task.system_slots))
    return Request(task=task.name, systems=tuple(systems.values()), **fields(record, task.slots))


def _upgrade_version_1(record: RequestRecord) -> RequestRecord:
    """Add the options that make a request saved in format 1 give the same scores as before."""
    options = {"accept": ["all"], **_VERSION_1_DEFAULTS.get(record.task, {}), **record.options}
    if options.get("strip_markup"):
        options.pop("keep_markup", None)
    return record.model_copy(update={"options": options})


def _slot(task: Task[object], name: str, allowed: Sequence[Slot]) -> Slot:
    if (slot := task.slot(name)) is None or slot not in allowed:
        raise RecordError(f"it has files for {quoted(name)}, which {task.title} does not expect")
    return slot


def _option_value(task: Task[object], name: str, plain: object) -> object:
    if (option := task.option(name)) is None:
        raise RecordError(f"{task.title} has no setting {quoted(name)}")
    types = (each for kind, each in _OPTION_TYPES.items() if isinstance(option, kind))
    try:
        return _adapter(next(types, str | None)).validate_python(plain)
    except ValidationError:
        raise RecordError(f"the setting {quoted(name)} has the wrong type") from None
