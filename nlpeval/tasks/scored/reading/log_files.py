"""Recognising each harness's files by their names and their first bytes."""

import os
import re
from functools import cached_property
from typing import Literal, Self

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
        """The first bytes of a JSON file. A pipe can be read only once, so it has none."""
        is_stored = isinstance(self.content, bytes) or os.path.isfile(self.content)
        if self.suffix not in (".json", ".jsonl") or not is_stored:
            return b""
        with self.open() as stream:
            return stream.read(_FIRST_BYTES)

    @property
    def judged_model(self) -> str:
        """The model in AlpacaEval's annotations, whose files all have one name, or a blank."""
        models = set(_JUDGED_MODEL.findall(self._json_start))
        return models.pop().decode(errors="replace") if len(models) == 1 else ""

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
        if logs := [member for member in map(self.of, self.members()) if member.kind]:
            return sorted(logs, key=lambda log: log.path)
        problem = "it holds no log of lm-evaluation-harness or Inspect."
        raise self.error(f"{problem} Give tables of scores as separate files.")
