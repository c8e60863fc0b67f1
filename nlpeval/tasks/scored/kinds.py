"""Recognise the files of each harness, by their names and their first bytes."""

import os
import re
from enum import Enum, auto
from functools import cached_property
from typing import Self

from nlpeval.core.files import File
from nlpeval.inputs.adapters.inspect_ai import EVAL_SUFFIX
from nlpeval.inputs.files.source import Source

_GLANCE = 2**20
_STAMP = r"\d{4}-\d\d-\d\dT[\d.-]+"
_SAMPLES_NAME = re.compile(rf"samples_(?P<subtask>.+)_(?P<stamp>{_STAMP})\.jsonl")
_RESULTS_NAME = re.compile(rf".+_(?P<stamp>{_STAMP})\.json")
_INSPECT = re.compile(rb'\W*"version"\s*:\s*\d+\s*,\s*"status"\s*:\s*"\w+"\s*,\s*"eval"\s*:')
_INSPECT_KEYS = (b'"eval"', b'"task_version"', b'"model_args"')  # If a tool has reordered them.
_SAMPLES = re.compile(rb'[^\n]*"filtered_resps"\s*:')
_RESULTS = re.compile(rb'\W*"results"\s*:\s*\{')
_RESULTS_KEYS = re.compile(rb'"(configs|n-shot|n-samples|model_args)"\s*:')


class Kind(Enum):
    SAMPLES = auto()
    RESULTS = auto()
    INSPECT = auto()
    OTHER = auto()  # A table, a folder or a zip.


class LogFile(Source):
    """Any file that was given as a log."""

    @classmethod
    def of(cls, file: File) -> Self:
        return cls(file.name, file.content)

    @cached_property
    def kind(self) -> Kind:
        """By its name, or else its start. A pipe can be read only once, so it is not opened."""
        if self.suffix == EVAL_SUFFIX:
            return Kind.INSPECT
        if self.subtask:
            return Kind.SAMPLES
        is_stored = isinstance(self.content, bytes) or os.path.isfile(self.content)
        if self.suffix not in (".json", ".jsonl") or not is_stored:
            return Kind.OTHER
        with self.open() as stream:
            start = stream.read(_GLANCE)
        if _INSPECT.match(start) or all(key in start for key in _INSPECT_KEYS):
            return Kind.INSPECT
        if _RESULTS.match(start) and (self.stamp or _RESULTS_KEYS.search(start)):
            return Kind.RESULTS
        return Kind.SAMPLES if _SAMPLES.match(start) else Kind.OTHER

    @property
    def is_log(self) -> bool:
        return self.kind is not Kind.OTHER

    @cached_property
    def stamp(self) -> str:
        """When the harness's run ended, which all its files are named for. Blank if renamed."""
        match = _SAMPLES_NAME.fullmatch(self.path.name) or _RESULTS_NAME.fullmatch(self.path.name)
        return match["stamp"] if match else ""

    @cached_property
    def subtask(self) -> str:
        """Of the harness's samples."""
        match = _SAMPLES_NAME.fullmatch(self.path.name)
        return match["subtask"] if match else ""

    @cached_property
    def run(self) -> tuple[str, str]:
        """The same for all files of one run of the harness."""
        return str(self.path.parent), self.stamp or self.name

    def logs(self) -> list[Self]:
        """Those of a folder or a zip; any other file stands for itself."""
        if not self.has_members:
            return [self]
        if logs := [member for member in map(self.of, self.members()) if member.is_log]:
            return sorted(logs, key=lambda log: log.path)  # A zip has its folder's baseline.
        raise self.error(
            "it holds no log of lm-evaluation-harness or Inspect. Give tables of scores one by one."
        )
