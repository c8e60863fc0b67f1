"""Recognising each harness's files by their names and their first bytes."""

import os
import re
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, Self

from nlpeval.core.files import File
from nlpeval.inputs.adapters.inspect_ai import EVAL_SUFFIX
from nlpeval.inputs.files.source import Source

_FIRST_BYTES = 2**20
# lm-evaluation-harness writes samples_SUBTASK_STAMP.jsonl and PREFIX_STAMP.json.
_NAME = re.compile(r"(?:samples_(?P<subtask>.+)|.+)_(?P<stamp>\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl?")
_INSPECT = re.compile(rb'\W*"version"\s*:\s*\d+\s*,\s*"status"\s*:\s*"\w+"\s*,\s*"eval"\s*:')
_INSPECT_KEYS = (b'"eval"', b'"task_version"', b'"model_args"')  # If a tool has reordered them.
_SAMPLES = re.compile(rb'[^\n]*"filtered_resps"\s*:')
_RESULTS = re.compile(rb'\W*"results"\s*:\s*\{')
_JUDGED_MODEL = re.compile(rb'"generator_2"\s*:\s*"([^"\\]+)"')
_RESULTS_KEYS = re.compile(rb'"(configs|n-shot|n-samples|model_args)"\s*:')
# Where other tools save a model's scores on a subtask.
_HELM_PATH = re.compile(
    r"(?P<subtask>[^/]+?)[:,]model=(?P<model>[^,/]+)(?P<settings>[^/]*)/per_instance_stats\.json$"
)
_LIGHTEVAL_PATH = re.compile(r"(?P<model>[^/]+)/(\d{4}-[^/]+)/details_(?P<subtask>.+)_\2\.parquet$")
_OPENCOMPASS_PATH = re.compile(r"\bresults/(?P<model>[^/]+)/(?P<subtask>[^/]+)\.json$")
_OPENCOMPASS_KEYS = re.compile(rb'"(example_abbr|origin_prediction)"\s*:')


class LogOrigin(NamedTuple):
    """The model and the subtask that another tool's table is about. Either may be blank."""

    model: str
    subtask: str = ""


class LogFile(Source):
    """A file, folder or zip that was given to `compare`."""

    @classmethod
    def of(cls, file: File) -> Self:
        """Return the same file as a `LogFile`."""
        return cls(file.name, file.content)

    @cached_property
    def kind(self) -> Literal["samples", "results", "inspect"] | None:
        """The kind of log that this is, or `None` for a table, a folder or a zip."""
        if self.suffix == EVAL_SUFFIX:
            return "inspect"
        if self.subtask:
            return "samples"
        start = self._json_start
        if _INSPECT.match(start) or all(key in start for key in _INSPECT_KEYS):
            return "inspect"
        if _RESULTS.match(start) and (self.stamp or _RESULTS_KEYS.search(start)):
            return "results"
        return "samples" if _SAMPLES.match(start) else None

    @cached_property
    def _json_start(self) -> bytes:
        """The first bytes of a JSON file. Empty for a pipe, which can be read only once."""
        is_stored = isinstance(self.content, bytes) or os.path.isfile(self.content)
        if self.suffix not in (".json", ".jsonl") or not is_stored:
            return b""
        with self.open() as stream:
            return stream.read(_FIRST_BYTES)

    @cached_property
    def origin(self) -> LogOrigin | None:
        """The model and subtask of a HELM, lighteval, OpenCompass, AlpacaEval or MT-Bench file."""
        if found := _HELM_PATH.search(path := str(self.path)):
            settings = re.sub(",model_deployment=[^,]*", "", found["subtask"] + found["settings"])
            return LogOrigin(found["model"], re.sub(r"[:,](\w+=)?", " ", settings))
        is_opencompass = _OPENCOMPASS_KEYS.search(self._json_start)
        if found := (_OPENCOMPASS_PATH if is_opencompass else _LIGHTEVAL_PATH).search(path):
            return LogOrigin(found["model"], found["subtask"])
        if len(models := set(_JUDGED_MODEL.findall(self._json_start))) == 1:
            return LogOrigin(models.pop().decode(errors="replace"))
        return (
            LogOrigin("") if path.endswith("_single.jsonl") and "model_judgment" in path else None
        )

    @property
    def folder(self) -> PurePosixPath:
        """The folder that has all of a model's runs. HELM and lighteval give each run its own."""
        return self.path.parent if self.kind else self.path.parent.parent

    @cached_property
    def stamp(self) -> str:
        """The time stamp that all files of one harness run have in their names, or a blank."""
        return match["stamp"] if (match := _NAME.fullmatch(self.path.name)) else ""

    @cached_property
    def subtask(self) -> str:
        """The subtask in the name of a samples file, or a blank."""
        match = _NAME.fullmatch(self.path.name)
        return match["subtask"] or "" if match and self.suffix == ".jsonl" else ""

    def logs(self) -> list[Self]:
        """Return the logs in a folder or a zip, sorted by path. Any other file returns itself."""
        if not self.has_members:
            return [self]
        members = sorted(map(self.of, self.members()), key=lambda log: log.path)
        if logs := [m for m in members if m.kind] or [m for m in members if m.origin]:
            return logs
        problem = "it holds no log with a score for each example."
        raise self.error(f"{problem} Give tables of scores as separate files.")
