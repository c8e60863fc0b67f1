"""Requests, views and annotations as JSON.

The records are spelt out here, apart from the classes that they hold, so that a change to one of
those cannot change the format unnoticed.
"""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from nlpeval.core.annotations import MAX_TAG, Annotation, Annotations
from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.options import (
    ColumnsByRole,
    CommaList,
    Integer,
    ManyOf,
    Number,
    Option,
    Slot,
    Switch,
    as_list,
)
from nlpeval.core.request import Inputs, Request, SystemInputs
from nlpeval.core.task import Task
from nlpeval.core.view import Condition, Relation, Selection, View
from nlpeval.saved.copies import as_files
from nlpeval.utils.wording import quoted, shortened

Tasks = Mapping[str, Task[object]]  # By name.
Model = TypeVar("Model", bound=BaseModel)
VERSION: Literal[2] = 2
MAX_PAGE = 10**9

_TEXT: TypeAdapter[Any] = TypeAdapter(str | None)
_VALUES: Mapping[type, TypeAdapter[Any]] = {  # By the option's kind. Any other kind is text.
    Switch: TypeAdapter(bool),
    Integer: TypeAdapter(int),
    Number: TypeAdapter(float | Literal["inf", "-inf", "nan"] | None),  # JSON lacks these three.
    CommaList: TypeAdapter(list[str]),
    ManyOf: TypeAdapter(list[str]),
    ColumnsByRole: TypeAdapter(dict[str, list[str]]),
}
# A record leaves out the options that have their default. These defaults have changed since.
_VERSION_1_DEFAULTS: Mapping[str, Mapping[str, Any]] = {
    "score": {"keep_unreferenced": True},  # Such segments may have tags.
    "rank": {"metrics": ["mrr@10", "ndcg@10", "map", "recall@1000"], "relevance_level": 1},
    # In the studies, tags are stored with a checksum of the outputs, which must not change.
    **{study: {"keep_markup": True} for study in ("bias", "correlate", "stress")},
}


class RecordError(InputError):
    """Its message is a clause, which the reader of a file or of the store puts in a sentence."""


class Record(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)


class FileRecord(Record):
    name: str
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")] | None = None
    path: str | None = None  # In place of a copy. Only the store follows it.
    may_be_text: bool = False
    label: str = ""


class _InputsRecord(Record):
    files: dict[str, Annotated[list[FileRecord], Field(min_length=1)]] = {}
    options: dict[str, Any] = {}


class SystemRecord(_InputsRecord):
    name: str


class RequestRecord(_InputsRecord):
    task: str
    systems: list[SystemRecord] = []
    version: Literal[1, 2] = 1  # Of the format that wrote it, in a file or in the store.


class ConditionRecord(Record):
    feature: str
    relation: Annotated[Relation, Field(strict=False)]  # From its value.
    value: str
    system: str | None = None


class ViewRecord(Record):
    model_config = ConfigDict(extra="ignore")  # A view changes no score, so it may gain fields.

    metric: str | None = None
    system: str | None = None
    baseline: str | None = None
    tabs: list[str] = []
    choices: dict[str, str] = {}
    selection: list[ConditionRecord] = []
    picked: list[ConditionRecord] = []
    order: str | None = None
    page: Annotated[int, Field(ge=1, le=MAX_PAGE)] = 1
    colours: list[str] = []


_Tags = list[Annotated[str, Field(min_length=1, max_length=MAX_TAG)]]


class AnnotationRecord(Record):
    tags: _Tags = []  # Those of no system, which in format 1 is all of them.
    note: str = ""
    system_tags: dict[str, _Tags] = {}


def to_json(record: Record) -> str:
    """Defaults are left out. Python's own writer can escape a lone surrogate in a name."""
    return json.dumps(record.model_dump(exclude_defaults=True), allow_nan=False)


def from_json(kind: type[Model], text: str | bytes) -> Model:
    try:
        return kind.model_validate(json.loads(text))
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "its content"
        raise RecordError(f"{shortened(place)} is not as it should be") from None
    except (ValueError, RecursionError):
        raise RecordError("its description is not JSON") from None


def _slot(task: Task[object], name: str) -> Slot:
    if (slot := task.slot(name)) is None:
        raise RecordError(f"{task.title} takes no files called {quoted(name)}")
    return slot


def encode_request(
    request: Request, task: Task[object], keep: Callable[[Slot, File], FileRecord | None]
) -> RequestRecord:
    """`keep` puts a file somewhere and says how to find it, or else leaves it out."""

    def kept(owner: Inputs, slot: Slot) -> list[FileRecord]:
        name = slot.name
        if isinstance(owner, SystemInputs):
            name = owner.name if slot in task.system_slots[:1] else f"{owner.name}.{name}"
        files = as_files(slot, owner.files_in(slot), name)
        return [
            record.model_copy(update={"label": file.label})
            for file in files
            if (record := keep(slot, file))
        ]

    def fields(owner: Inputs) -> dict[str, Any]:
        files = {name: kept(owner, _slot(task, name)) for name in owner.files}
        options = {name: _plain(value) for name, value in owner.options.items()}
        return {"files": {name: held for name, held in files.items() if held}, "options": options}

    systems = [SystemRecord(name=system.name, **fields(system)) for system in request.systems]
    record = RequestRecord(version=VERSION, task=request.task, systems=systems, **fields(request))
    try:  # Nothing is written that could not be read.
        decode_request(record, {task.name: task}, lambda file: File(file.name, b""))
    except RecordError as error:
        raise InputError(f"This analysis cannot be saved: {error.message}.") from None
    return record


def _plain(value: object) -> object:
    """An option's value in JSON's types. Python's callers may have given NumPy's."""
    match value:
        case None | bool() | str():
            return value
        case Integral():
            return int(value)
        case Real():
            return float(value) if math.isfinite(value) else str(float(value))
        case Mapping():
            return {role: list(as_list(names)) for role, names in value.items()}
        case Sequence():
            return list(value)
    return value


def decode_request(
    record: RequestRecord, tasks: Tasks, find: Callable[[FileRecord], File]
) -> Request:
    """The request, once its names and types are known to be its task's."""
    if (task := tasks.get(record.task)) is None:
        raise RecordError(f"there is no task {quoted(record.task)}")
    if record.version == 1:
        # Version 1 asked no questions, so what it stored opens with them as warnings.
        options = {"accept": ["all"], **_VERSION_1_DEFAULTS.get(task.name, {}), **record.options}
        if options.get("strip_markup"):
            options.pop("keep_markup", None)
        record = record.model_copy(update={"options": options})

    def labelled(file: FileRecord) -> File:
        return replace(find(file), label=file.label)

    def fields(owner: _InputsRecord, slots: Sequence[Slot]) -> dict[str, Any]:
        for name, files in owner.files.items():
            slot = _slot(task, name)
            if slot not in slots or (len(files) > 1 and not slot.several):
                raise RecordError(f"the files called {quoted(name)} are out of place")
        return {
            "files": {name: tuple(map(labelled, files)) for name, files in owner.files.items()},
            "options": {name: _value(task, name, value) for name, value in owner.options.items()},
        }

    if len({system.name for system in record.systems}) < len(record.systems):
        raise RecordError("two systems have one name")
    for system in record.systems:
        if not task.system_slots or task.system_slots[0].name not in system.files:
            raise RecordError(f"the system {quoted(system.name)} has no outputs")
    systems = tuple(
        SystemInputs(name=system.name, **fields(system, task.system_slots))
        for system in record.systems
    )
    return Request(task=task.name, systems=systems, **fields(record, task.slots))


def _value(task: Task[object], name: str, plain: object) -> object:
    if (option := task.option(name)) is None:
        raise RecordError(f"{task.title} has no setting {quoted(name)}")
    try:
        value = _type_of(option).validate_python(plain, strict=True)
    except ValidationError:
        raise RecordError(f"the setting {quoted(name)} has the wrong type") from None
    if isinstance(option, Number) and value is not None:
        return float(value)
    if isinstance(value, dict):
        return {role: tuple(names) for role, names in value.items()}
    return tuple(value) if isinstance(value, list) else value


def _type_of(option: Option[Any]) -> TypeAdapter[Any]:
    return next((values for kind, values in _VALUES.items() if isinstance(option, kind)), _TEXT)


def encode_view(view: View) -> ViewRecord:
    def conditions(selection: Selection) -> list[ConditionRecord]:
        return [ConditionRecord.model_validate(each, from_attributes=True) for each in selection]

    return ViewRecord(
        metric=view.metric,
        system=view.system,
        baseline=view.baseline,
        tabs=list(view.tabs),
        choices=dict(view.choices),
        selection=conditions(view.selection),
        picked=conditions(view.picked),
        order=view.order,
        page=min(max(int(view.page), 1), MAX_PAGE),
        colours=list(view.colours),
    )


def decode_view(record: ViewRecord) -> View:
    def conditions(records: Sequence[ConditionRecord]) -> Selection:
        return tuple(Condition(**dict(each)) for each in records)

    return View(
        metric=record.metric,
        system=record.system,
        baseline=record.baseline,
        tabs=tuple(record.tabs),
        choices=record.choices,
        selection=conditions(record.selection),
        picked=conditions(record.picked),
        order=record.order,
        page=record.page,
        colours=tuple(record.colours),
    )


def encode_annotations(annotations: Annotations) -> dict[str, AnnotationRecord]:
    return {
        example: AnnotationRecord(
            tags=list(annotation.example_tags),
            note=annotation.note,
            system_tags={system: list(tags) for system, tags in annotation.system_tags.items()},
        )
        for example, annotation in annotations.items()
    }


def decode_annotations(records: Mapping[str, AnnotationRecord]) -> Annotations:
    return {
        example: Annotation(
            tuple(dict.fromkeys(record.tags)),
            record.note,
            {system: tuple(dict.fromkeys(tags)) for system, tags in record.system_tags.items()},
        )
        for example, record in records.items()
    }
