"""Reading the samples files of lm-evaluation-harness."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nlpeval.inputs.adapters.logs import Json, flattened, log_table, parse_json, reading_log
from nlpeval.inputs.files.decode import decode
from nlpeval.inputs.files.source import Source
from nlpeval.inputs.tables.table import Table
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.wording import quoted

_NO_FILTER = "none"
_NO_METRICS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter"}


def filtered_metric(name: str, filter_name: str) -> str:
    """Return the name of a metric under a filter, as in `exact_match,strict-match`."""
    return (name if filter_name == _NO_FILTER else f"{name},{filter_name}").lower()


def read_samples(source: Source, subtask: str, filters: Sequence[str]) -> Table:
    """Return a table with one row for each document, which has its scores under every filter.

    Args:
        source: The samples file.
        subtask: The name of its task.
        filters: The task's filters. Before version 0.4.7 a line does not name its filter, and each
            document is logged once for each of these, in this order.
    """
    text = decode(source, source.read())
    rows: dict[str, Json] = {}
    lines = [(number, line) for number, line in enumerate(text.lines(), 1) if line.strip()]
    for number, line in cancellable(lines):
        with reading_log(source, line=number):
            sample = parse_json(line)
            name = str(sample["doc_id"])
            row = rows[name] = rows.get(name) or _row(sample) | {"subtask": subtask}
            possible = [sample["filter"]] if "filter" in sample else filters or [_NO_FILTER]
            if not (unseen := [each for each in possible if each not in row["answers"]]):
                problem = f"the document {quoted(name)} is logged twice."
                advice = (
                    "If the task has several filters, also give the harness's results file, so "
                    "that the filters can be told apart."
                )
                raise source.error(f"{problem} {advice}", number)
            row["scores"] |= _scores(sample, unseen[0])
            row["answers"][unseen[0]] = _first_text(sample["filtered_resps"])
    if not rows:
        raise source.error("it holds no rows. Check that the run finished.")
    table = log_table(source, "lm-evaluation-harness", rows, document="fields")
    return table.with_notices(*text.notices)


def _scores(sample: Json, filter_name: str) -> Iterator[tuple[str, object]]:
    """Yield each metric's name and its value for one sample.

    The value is a number, or a list if the harness computes the metric over the whole corpus.
    """
    unlisted = (name for name in sample if name not in _NO_METRICS and not name.endswith("_hash"))
    for name in sample.get("metrics", unlisted):
        value, metric = sample.get(name), filtered_metric(name, filter_name)
        if isinstance(value, int | float):
            if math.isfinite(value):
                yield metric, float(value)
        elif value is not None:
            yield metric, value if isinstance(value, list) else [value]


def _row(sample: Json) -> Json:
    """Convert one line of a samples file to a row that has no scores yet."""
    # A request is a prompt, followed by a choice or by the settings for generation.
    requests = sample.get("arguments", [])
    if isinstance(requests, dict):
        requests = [[each[name] for name in sorted(each)] for each in requests.values()]
    fields, requests = flattened(sample["doc"]), list(filter(None, requests))
    prompt = _readable(_first_text(requests[0][0])) if requests else ""
    target, choices = str(sample.get("target", "")), _choices(requests, sample["filtered_resps"])
    texts = {str(place): text for place, (text, _) in enumerate(choices)}
    is_generated = not requests or isinstance(requests[0][-1], dict)
    return {
        "input": _asked(fields, prompt),
        "target": target if target in texts.values() else texts.get(target, target),
        "prompt": prompt,
        "output": _first_text(sample.get("resps", [])) if is_generated else None,
        "scores": {},
        "fields": fields,
        "answers": {},
        "choices": choices,
    }


def _readable(prompt: str) -> str:
    """Return a prompt as plain text. A chat prompt is logged as a JSON list of messages."""
    if not prompt.startswith('[{"'):
        return prompt
    try:
        return "\n\n".join(f"{each['role']}: {each['content']}" for each in json.loads(prompt))
    except (ValueError, TypeError, KeyError, RecursionError):
        return prompt


def _asked(fields: Mapping[str, object], prompt: str) -> str:
    """Return the question without the prompt's template and few-shot examples.

    The question is made of the document's text fields that occur in the prompt.
    """
    texts = (cell for cell in fields.values() if isinstance(cell, str) and " " in cell.strip())
    asked = [text for text in dict.fromkeys(texts) if text.strip() in prompt]
    return "\n".join(sorted(asked, key=prompt.rfind)) or prompt


def _choices(requests: Sequence[list[Any]], responses: Sequence[Any]) -> list[tuple[str, float]]:
    """Return each choice with its probability among the choices, from their log-likelihoods."""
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
