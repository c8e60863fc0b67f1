"""The samples and results files of lm-evaluation-harness."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict

from nlpeval.core.reading import FileReading
from nlpeval.core.stopping import stoppable
from nlpeval.core.wording import quoted
from nlpeval.formats.decode import decode
from nlpeval.tasks.scored.harness_results import NO_FILTER, Results, metric_key
from nlpeval.tasks.scored.kinds import LogFile
from nlpeval.tasks.scored.log import Identity, Log, Logged, Row, flattened, in_order
from nlpeval.tasks.scored.schemas import parsed

_FORMAT = "lm-evaluation-harness"


class _Sample(BaseModel):
    model_config = ConfigDict(extra="allow")  # Each metric is a field of its own.

    doc_id: int | str
    doc: dict[str, Any]
    target: Any = ""
    arguments: dict[str, dict[str, Any]] | list[list[Any]] = []
    resps: list[Any] = []
    filtered_resps: list[Any]
    filter: str | None = None
    metrics: list[str] | None = None

    @property
    def requests(self) -> list[list[Any]]:
        """Each is a prompt, then a choice or the settings for generation."""
        if isinstance(self.arguments, list):
            return [request for request in self.arguments if request]
        return [[each[name] for name in sorted(each)] for each in self.arguments.values() if each]


def read_samples(source: LogFile, results: Results) -> Log:
    subtask, text = source.subtask, decode(source)
    rows: dict[str, Row] = {}
    seen: set[tuple[str, str]] = set()
    filters = results.filters(subtask) or [NO_FILTER]
    for number, line in stoppable(list(enumerate(text.content.split("\n"), 1))):
        if not line.strip():
            continue
        sample = parsed(_Sample, line.encode(), source, number)
        name = str(sample.doc_id)
        # Before version 0.4.7, a row does not name its filter. Each document comes once for each.
        possible = [sample.filter] if sample.filter else filters
        filter_name = next((each for each in possible if (name, each) not in seen), None)
        if filter_name is None:
            problem = (
                f"the document {quoted(name)} is logged twice under one filter. If the task has "
                "several filters, add the run's results file, which names them."
            )
            raise source.error(problem, number)
        seen.add((name, filter_name))
        row = rows[name] = rows.get(name) or _row(sample)
        row.scores |= _scores(sample, filter_name)
        if row.output is not None:
            row.answers[filter_name] = _first_text(sample.filtered_resps)
    if not rows:
        raise source.error("it holds no rows. Check that the run finished.")
    report = results.report()
    report.aggregations.setdefault((subtask, "perplexity"), "perplexity")  # Of log-likelihoods.
    return Log(
        report=report,
        rows={(subtask, name): rows[name] for name in sorted(rows, key=in_order)},
        notices=list(text.notices),
        readings=[FileReading(name=source.name, format=_FORMAT, rows=len(rows))],
    )


def _scores(sample: _Sample, filter_name: str) -> Iterator[tuple[str, Logged]]:
    logged = sample.model_extra or {}
    unlisted = (name for name in logged if not name.endswith("_hash"))  # As in older logs.
    for name in unlisted if sample.metrics is None else sample.metrics:
        value, metric = logged.get(name), metric_key(name, filter_name)
        if isinstance(value, int | float):
            if math.isfinite(value):
                yield metric, float(value)
        elif value is not None:
            yield metric, value if isinstance(value, list) else [value]


def _row(sample: _Sample) -> Row:
    fields, requests = flattened(sample.doc), sample.requests
    prompt = _readable(_first_text(requests[0][0])) if requests else ""
    target, choices = str(sample.target), _choices(requests, sample.filtered_resps)
    texts = [text for text, _ in choices]
    if target.isdecimal() and target not in texts:
        target = dict(zip(map(str, range(len(texts))), texts, strict=True)).get(target, target)
    is_generated = not requests or isinstance(requests[0][-1], dict)
    return Row(
        input=_asked(fields, prompt),
        target=target,
        prompt=prompt,
        identity=Identity(_FORMAT, json.dumps(fields, sort_keys=True)),
        fields=fields,
        output=_first_text(sample.resps) if is_generated else None,
        choices=choices,
    )


def _readable(prompt: str) -> str:
    """A prompt for a chat API is logged as the JSON of its messages."""
    if not prompt.startswith('[{"'):
        return prompt
    try:
        return "\n\n".join(f"{each['role']}: {each['content']}" for each in json.loads(prompt))
    except (ValueError, TypeError, KeyError, RecursionError):
        return prompt


def _asked(fields: Mapping[str, object], prompt: str) -> str:
    """The document's sentences that the prompt has, without its wording and its few shots."""
    texts = (cell for cell in fields.values() if isinstance(cell, str) and " " in cell.strip())
    asked = [text for text in dict.fromkeys(texts) if text.strip() in prompt]
    return "\n".join(sorted(asked, key=prompt.rfind)) or prompt


def _choices(requests: Sequence[list[Any]], responses: Sequence[Any]) -> list[tuple[str, float]]:
    """Probabilities among the choices, from their log-likelihoods."""
    try:
        scored = [
            (str(prompt), choice, float(response[0]))
            for (prompt, choice), response in zip(requests, responses, strict=True)
            if isinstance(choice, str)
        ]
    except (ValueError, TypeError, LookupError):  # The requests are of another kind.
        return []
    if any(prompt for prompt, _, _ in scored):  # Mutual information asks again, with no prompt.
        scored = [each for each in scored if each[0]]
    best = max((likelihood for _, _, likelihood in scored), default=math.nan)
    if len(scored) < 2 or not math.isfinite(best):
        return []
    # In Winograd schemas the prompts differ, and all have one continuation.
    is_one_ending = len({choice for _, choice, _ in scored}) == 1
    texts = [prompt.split("\n")[-1] if is_one_ending else choice for prompt, choice, _ in scored]
    odds = [math.exp(likelihood - best) for _, _, likelihood in scored]
    return [(text.strip(), each / sum(odds)) for text, each in zip(texts, odds, strict=True)]


def _first_text(value: object) -> str:
    while isinstance(value, list):
        value = value[0] if value else ""
    return str(value)
