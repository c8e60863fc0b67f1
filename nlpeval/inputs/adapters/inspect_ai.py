"""Reading Inspect's `.eval` and `.json` logs."""

import io
import math
import sys
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

from nlpeval.core.notices import InputError, Notice, notice_about, warning_about
from nlpeval.inputs.adapters.logs import Json, flattened, log_table, parse_json, reading_log
from nlpeval.inputs.files.source import Source
from nlpeval.inputs.tables.cells import as_number
from nlpeval.inputs.tables.chats import turns_in
from nlpeval.inputs.tables.table import Table
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.wording import counted, listed, quoted

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

EVAL_SUFFIX = ".eval"
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_BY_MEAN = (None, "mean")
_SAMPLE_FIELDS = "id epoch input target messages output scores metadata attachments"
Scores = dict[str, float | str]  # A string is a grade that Inspect does not recognise.


class UnscoredLogError(InputError):
    """The error for a log whose run was cancelled or never scored."""


@contextmanager
def open_log(source: Source) -> Iterator[Json]:
    """Yield a log in its JSON layout. An archive's samples are unpacked as they are used."""
    with reading_log(source, zipfile.BadZipFile, ZstdError):
        if source.suffix != EVAL_SUFFIX:
            yield parse_json(source.read())
            return
        content = source.rereadable().content  # This also explains a missing file.
        stored = content if isinstance(content, Path) else io.BytesIO(content)
        with zipfile.ZipFile(stored) as zipped:
            sizes = {e.filename: e.file_size for e in zipped.infolist() if not e.is_dir()}
            source.check_size(max(sizes.values()))
            source.check_expansion(sum(sizes.values()))

            def members(start: str, parse: Callable[[bytes], Any]) -> Iterator[Any]:
                names = [name for name in sizes if name.startswith(start)]
                return (parse(zipped.read(name)) for name in cancellable(names))

            # An interrupted run has no header, because that is written last.
            name = "header.json" if "header.json" in sizes else "_journal/start.json"
            samples = members("samples/", _sample_parser())
            reductions = chain.from_iterable(members("reductions.json", parse_json))
            yield parse_json(zipped.read(name)) | {"samples": samples, "reductions": reductions}


def _sample_parser() -> Callable[[bytes], Any]:
    """Return a JSON parser that skips a sample's unused fields. This halves the reading time."""
    from pydantic_core import SchemaValidator, core_schema  # Slow to import.

    optional = core_schema.typed_dict_field(core_schema.any_schema(), required=False)
    schema = core_schema.typed_dict_schema(dict.fromkeys(_SAMPLE_FIELDS.split(), optional))
    return SchemaValidator(schema).validate_json


def reduced_metric(metric: str, reducer: str | None) -> str:
    """Return the name of a metric under an epoch reducer, as in `match,max`."""
    return (metric if reducer in _BY_MEAN else f"{metric},{reducer}").lower()


def task_name(log: Json) -> str:
    """Return the name of a log's task, without its package."""
    return str(log["eval"]["task"].rpartition("/")[2])


def read_log(source: Source, log: Json, reported: Container[str]) -> Table:
    """Return a table with one row for each sample, which has the mean score of its epochs.

    Args:
        source: The log's file.
        log: Its content, from `open_log`.
        reported: The scorers for which Inspect reported a mean. These always become metrics.
            Another scorer becomes a metric only if it gave a number or a known grade, because some
            scorers only put samples into categories.
    """
    rows: dict[str, Json] = {}
    epochs: dict[str, dict[int, Scores]] = {}
    samples: dict[tuple[str, int], Json] = {}
    for sample in log.get("samples") or ():
        name, epoch = str(sample["id"]), sample.get("epoch", 1)
        own, samples[name, epoch] = epochs.setdefault(name, {}), _row(sample)
        if epoch <= min(own, default=epoch):
            rows[name] = samples[name, epoch] | {"subtask": task_name(log), "scores": {}}
        own[epoch] = {}
        for scorer, score in (sample.get("scores") or {}).items():
            own[epoch] |= _scores(scorer, score.get("value"))
    runs = [scores for own in epochs.values() for scores in own.values()]
    metrics = {key for run in runs for key in run if isinstance(run[key], float) or key in reported}
    if not metrics:
        advice = "If it was never scored, run “inspect score” on it first."
        raise UnscoredLogError(f"{source.name}: no sample has a numeric score or a grade. {advice}")
    _add_reductions(rows, log)
    for name, row in rows.items():
        by_epoch = {n: _numbers(scores, metrics) for n, scores in sorted(epochs[name].items())}
        for metric in dict.fromkeys(metric for scores in by_epoch.values() for metric in scores):
            values = [scores[metric] for scores in by_epoch.values() if metric in scores]
            row["scores"][metric] = sum(values) / len(values)
        repeats = [samples[name, n] | {"scores": scores} for n, scores in by_epoch.items()]
        row["samples"] = repeats if len(repeats) > 1 else ()
    notices = _notices(source.name, log.get("status", "started"), runs, metrics, len(rows))
    return log_table(source, "Inspect", rows, input="input", target="target").with_notices(*notices)


def _row(sample: Json) -> Json:
    """Convert one sample to a row that has no scores yet."""
    attachments = sample.get("attachments") or {}

    def text(content: Any) -> str:
        """Return the text of a message. A long text is stored as a reference to an attachment."""
        if isinstance(content, str):
            return str(attachments.get(content.removeprefix("attachment://"), content))
        return "\n".join(text(part["text"]) for part in content if part.get("text"))

    def by_scorer(field: str) -> dict[str, str]:
        scores = (sample.get("scores") or {}).items()
        return {name: text(score[field]) for name, score in scores if score.get(field)}

    asked, target = sample["input"], sample.get("target", "")
    turns = [{"role": "user", "content": asked}] if isinstance(asked, str) else asked
    prompt = takewhile(lambda turn: turn["role"] != "assistant", sample.get("messages", ()))
    messages = [each | {"content": text(each["content"])} for each in sample.get("messages", ())]
    is_dialogue = sum(each["role"] == "assistant" for each in messages) > 1
    replies = sample.get("output", {}).get("choices")
    return {
        "input": "\n".join(text(turn["content"]) for turn in turns if turn["role"] == "user"),
        "target": target if isinstance(target, str) else "; ".join(target),
        "prompt": "\n\n".join(text(turn["content"]) for turn in prompt),
        "output": text(replies[0]["message"]["content"]) if replies else "",
        "transcript": turns_in(messages) if is_dialogue else (),
        "fields": flattened(sample.get("metadata") or {}),
        "answers": by_scorer("answer"),
        "explanations": by_scorer("explanation"),
    }


def _scores(scorer: str, value: object) -> Scores:
    """Convert a score's value as Inspect's `value_to_float` does, but keep an unknown grade."""
    if isinstance(value, dict):
        parts = (_scores(f"{scorer}.{part}", inner) for part, inner in value.items())
        return {metric: score for part in parts for metric, score in part.items()}
    if isinstance(value, int | float | None):  # NaN marks a sample that could not be scored.
        return {scorer.lower(): float(value)} if value is not None and math.isfinite(value) else {}
    text = str(value)
    number = _GRADES.get(text, _WORDS.get(text.lower(), as_number(text)))
    return {scorer.lower(): text if number is None else number}


def _numbers(scores: Scores, metrics: Container[str]) -> dict[str, float]:
    """Return the scores for these metrics. An unknown grade is 0, as in Inspect."""
    kept = (key for key in scores if key in metrics)
    return {key: score if isinstance(score := scores[key], float) else 0.0 for key in kept}


def _add_reductions(rows: dict[str, Json], log: Json) -> None:
    """Add the log's scores for epoch reducers other than the mean, such as `max`, to the rows.

    They are copied and not recomputed, because a reducer may be the user's own code.
    """
    reducers = log["eval"].get("config", {}).get("epochs_reducer") or ()
    for reduction in (log.get("reductions") or ()) if set(reducers) - {"mean"} else ():
        reducer = reduction.get("reducer")
        for score in reduction["samples"] if reducer not in _BY_MEAN else ():
            if row := rows.get(str(score.get("sample_id"))):
                scores = _scores(reduction["scorer"], score.get("value"))
                for metric, value in _numbers(scores, scores).items():
                    row["scores"][reduced_metric(metric, reducer)] = value


def _notices(
    name: str, status: str, runs: Sequence[Scores], metrics: set[str], size: int
) -> Iterator[Notice]:
    if status != "success":
        statement = "the run did not finish, so only the logged samples were scored. Retry it."
        evidence = f"status {quoted(status)}, {counted(len(runs), 'sample')} logged"
        yield warning_about(name, "interrupted", statement, evidence=evidence)
    if unscored := sum(not scores for scores in runs):
        statement = "samples without a score, such as after an error, were left out. Retry them."
        yield warning_about(name, "unscored", statement, evidence=f"{unscored} of {len(runs)}")
    grades = (run[key] for run in runs for key in run if key in metrics)
    if unknown := dict.fromkeys(quoted(grade) for grade in grades if isinstance(grade, str)):
        statement = "unrecognised grades were counted as 0, as they are in Inspect."
        yield warning_about(name, "unknown-grades", statement, evidence=listed(unknown))
    if len(runs) > size:
        statement = "each sample has the mean score of its epochs."
        evidence = f"{len(runs):,} epochs of {size:,} samples"
        yield notice_about(name, "epochs", statement, evidence=evidence)
