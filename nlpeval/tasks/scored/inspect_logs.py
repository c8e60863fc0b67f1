"""Inspect's `.eval` and `.json` logs. The schemas name only the fields that are read."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, RootModel

from nlpeval.core.notices import Notice, about, warning_about
from nlpeval.core.reading import FileReading
from nlpeval.core.stopping import stoppable
from nlpeval.core.wording import counted, listed, quoted
from nlpeval.formats.table import as_number
from nlpeval.inputs.files.source import Source
from nlpeval.tasks.scored.eval_archive import EvalArchive
from nlpeval.tasks.scored.kinds import EVAL_SUFFIX
from nlpeval.tasks.scored.log import (
    Identity,
    Log,
    Report,
    Row,
    UnscoredLogError,
    flattened,
    in_order,
)
from nlpeval.tasks.scored.schemas import parsed

_FORMAT = "Inspect"
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_MEANS = ("accuracy", "mean")  # Inspect's metrics that are the mean of the samples' scores.
_BY_MEAN = (None, "mean")
_ATTACHMENT = "attachment://"


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    role: str = ""
    content: str | list[_Part] = ""


class _Choice(BaseModel):
    message: _Message


class _Output(BaseModel):
    choices: list[_Choice] = Field(default_factory=list)


class _Score(BaseModel):
    value: Any = None
    answer: str | None = None
    explanation: str | None = None
    sample_id: int | str | None = None


class _Metric(BaseModel):
    value: Any = None
    params: dict[str, Any] = Field({}, validation_alias=AliasChoices("params", "options"))


class _Sample(BaseModel):
    id: int | str
    epoch: int = 1
    input: str | list[_Message]
    target: str | list[str] = ""
    messages: list[_Message] = Field(default_factory=list)
    output: _Output = Field(default_factory=_Output)
    scores: dict[str, _Score] | None = None
    metadata: dict[str, Any] | None = None
    attachments: dict[str, str] = Field(default_factory=dict)

    def text(self, content: str | Sequence[_Part]) -> str:
        """Long texts are kept apart, and named where they stood."""
        parts = [content] if isinstance(content, str) else [part.text for part in content]
        return "\n".join(
            self.attachments.get(part.removeprefix(_ATTACHMENT), part) for part in parts if part
        )


class _Config(BaseModel):
    epochs_reducer: list[str] | None = None


class _Eval(BaseModel):
    task: str
    model: str
    model_args: dict[str, Any] = {}
    model_generate_config: dict[str, Any] = {}
    task_args: dict[str, Any] = {}
    config: _Config = _Config()


class _Plan(BaseModel):
    config: dict[str, Any] = {}


class _Figure(BaseModel):
    name: str
    scorer: str | None = None
    reducer: str | None = None
    metrics: dict[str, _Metric] = {}


class _Results(BaseModel):
    scores: list[_Figure] = []


class _Reduction(BaseModel):
    scorer: str
    reducer: str | None = None
    samples: list[_Score]


class Header(BaseModel):
    eval: _Eval
    plan: _Plan = _Plan()
    status: str = "started"
    results: _Results | None = None

    @property
    def subtask(self) -> str:
        return self.eval.task.rpartition("/")[2]

    @property
    def settings(self) -> dict[str, Any]:
        """How the model was prompted and sampled."""
        return self.eval.task_args | self.eval.model_generate_config | self.plan.config


class _Whole(Header):
    samples: list[_Sample] | None = None
    reductions: list[_Reduction] | None = None


def read_header(source: Source) -> Header:
    if source.suffix != EVAL_SUFFIX:
        return parsed(Header, source.read(), source)
    with closing(EvalArchive(source)) as archive:
        return _header(archive, source)


def _header(archive: EvalArchive, source: Source) -> Header:
    for name in ("header.json", "_journal/start.json"):  # The first is written when a run ends.
        if name in archive.names:
            return parsed(Header, archive.read(name), source)
    raise source.error("this zip has no header, so it is no Inspect log. Check the file.")


def read_log(source: Source) -> Log:
    if source.suffix != EVAL_SUFFIX:
        whole = parsed(_Whole, source.read(), source)
        return _log(source, whole, whole.samples or [], whole.reductions or [])
    with closing(EvalArchive(source)) as archive:
        header, reductions = _header(archive, source), []
        reducers = header.eval.config.epochs_reducer or []
        if "reductions.json" in archive.names and any(name not in _BY_MEAN for name in reducers):
            data = archive.read("reductions.json")
            reductions = parsed(RootModel[list[_Reduction]], data, source).root
        names = [name for name in archive.names if name.startswith("samples/") and name[-1] != "/"]
        samples = (parsed(_Sample, archive.read(name), source) for name in stoppable(names))
        return _log(source, header, samples, reductions)


def _log(
    source: Source, header: Header, samples: Iterable[_Sample], reductions: Sequence[_Reduction]
) -> Log:
    epochs: dict[str, dict[int, dict[str, float]]] = {}
    rows: dict[str, Row] = {}
    unknown: dict[str, None] = {}
    report = _report(header)
    graded = {metric for _, metric in report.figures}  # Other scorers may only name categories.
    for sample in samples:
        name = str(sample.id)
        by_epoch = epochs.setdefault(name, {})
        if not by_epoch or sample.epoch < min(by_epoch):
            rows[name] = _row(sample)
        by_epoch[sample.epoch] = {}
        for scorer, score in (sample.scores or {}).items():
            for metric, value in _numbers(scorer, score.value):
                by_epoch[sample.epoch][metric] = 0.0 if isinstance(value, str) else value
                if isinstance(value, str):
                    unknown[value] = None
                else:
                    graded.add(metric)
    if not rows:
        raise UnscoredLogError(f"{source.name}: it holds no samples. Run it again, and log them.")
    _add_reductions(rows, reductions)
    for name, row in rows.items():
        _add_means(row, [scores for _, scores in sorted(epochs[name].items())], graded)
    if not any(row.scores for row in rows.values()):
        raise UnscoredLogError(
            f"{source.name}: none of its samples has a score that is a number or a grade. If it "
            "was never scored, run “inspect score” on it first."
        )
    return Log(
        rows={(header.subtask, name): rows[name] for name in sorted(rows, key=in_order)},
        report=report,
        notices=list(_notices(source.name, header, list(epochs.values()), list(unknown))),
        readings=[FileReading(name=source.name, format=_FORMAT, rows=len(rows))],
    )


def _row(sample: _Sample) -> Row:
    if isinstance(sample.input, str):
        asked = sample.text(sample.input)
    else:
        asked = "\n".join(sample.text(each.content) for each in sample.input if each.role == "user")
    prompt = []
    for message in sample.messages:
        if message.role == "assistant":
            break
        prompt.append(sample.text(message.content))
    target = sample.target if isinstance(sample.target, str) else "; ".join(sample.target)
    scores, replies = (sample.scores or {}).items(), sample.output.choices
    return Row(
        input=asked,
        target=target,
        prompt="\n\n".join(prompt),
        identity=Identity(_FORMAT, f"{asked}\n{target}"),
        fields=flattened(sample.metadata or {}),
        output=sample.text(replies[0].message.content) if replies else "",
        answers={name: sample.text(each.answer) for name, each in scores if each.answer},
        explanations={name: sample.text(s.explanation) for name, s in scores if s.explanation},
    )


def _numbers(scorer: str, value: object) -> Iterator[tuple[str, float | str]]:
    """Yield each metric with its number, or with a grade that Inspect does not know."""
    if isinstance(value, dict):
        for part, inner in value.items():
            yield from _numbers(f"{scorer}.{part}", inner)
    elif isinstance(value, int | float):
        if math.isfinite(value):  # NaN marks a sample that could not be scored.
            yield scorer.lower(), float(value)
    elif value is not None:
        text = str(value)
        number = _GRADES.get(text, _WORDS.get(text.lower()))
        number = as_number(text) if number is None else number
        yield scorer.lower(), text if number is None else number


def _reduced(metric: str, reducer: str | None) -> str:
    return (metric if reducer in _BY_MEAN else f"{metric},{reducer}").lower()


def _add_reductions(rows: Mapping[str, Row], reductions: Sequence[_Reduction]) -> None:
    """Reducers other than the mean may be the user's own code, so their results are taken."""
    for reduction in (each for each in reductions if each.reducer not in _BY_MEAN):
        for score in reduction.samples:
            if row := rows.get(str(score.sample_id)):
                for metric, value in _numbers(reduction.scorer, score.value):
                    number = 0.0 if isinstance(value, str) else value
                    row.scores[_reduced(metric, reduction.reducer)] = number


def _add_means(row: Row, epochs: Sequence[Mapping[str, float]], graded: set[str]) -> None:
    for metric in dict.fromkeys(name for scores in epochs for name in scores if name in graded):
        values = [scores[metric] for scores in epochs if metric in scores]
        row.scores[metric] = sum(values) / len(values)
    row.epochs = epochs if len(epochs) > 1 else ()


def _report(header: Header) -> Report:
    report = Report()
    for figure in header.results.scores if header.results else ():
        is_part = figure.scorer not in (None, figure.name)
        key = _reduced(f"{figure.scorer}.{figure.name}" if is_part else figure.name, figure.reducer)
        for name, metric in figure.metrics.items():
            if name in _MEANS and isinstance(metric.value, int | float):
                report.figures[header.subtask, key] = metric.value
            if isinstance(cluster := metric.params.get("cluster"), str):
                report.clusters[header.subtask] = cluster
    return report


def _notices(
    name: str,
    header: Header,
    epochs: Sequence[Mapping[int, Mapping[str, float]]],
    unknown: Sequence[str],
) -> Iterator[Notice]:
    runs = [scores for by_epoch in epochs for scores in by_epoch.values()]
    if header.status != "success":
        evidence = f"status {quoted(header.status)}, {counted(len(runs), 'sample')} logged"
        statement = (
            "the run did not finish, and is scored as far as it goes. Retry it for the rest."
        )
        yield warning_about(name, "interrupted", statement, evidence=evidence)
    if unscored := sum(not scores for scores in runs):
        statement = "some samples have no score, as after an error, and do not count. Retry them."
        yield warning_about(name, "unscored", statement, evidence=f"{unscored} of {len(runs)}")
    if unknown:
        statement = "grades that Inspect does not know count as 0, as they do in Inspect."
        yield warning_about(
            name, "unknown-grades", statement, evidence=listed(map(quoted, unknown))
        )
    if (most := max(map(len, epochs))) > 1:
        statement = (
            "a sample's epochs are one row, with their mean score and the first one's output."
        )
        yield about(name, "epochs", statement, evidence=f"up to {most} epochs")
