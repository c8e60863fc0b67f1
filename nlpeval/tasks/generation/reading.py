"""Reading segments: their references, their sources and each system's outputs."""

from dataclasses import replace
from functools import partial
from statistics import fmean

from nlpeval.core.notices import notice_about
from nlpeval.core.request import Request
from nlpeval.inputs.adapters.export import ExportAdapter
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.pipeline import read_dataset
from nlpeval.inputs.schema import Schema, rows_without_gold
from nlpeval.inputs.systems.naming import without_system
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.roles import CANDIDATE, REFERENCE, SOURCE, fits
from nlpeval.inputs.tables.table import Table
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import METRICS, metric_name
from nlpeval.tasks.generation import arguments
from nlpeval.utils.cache import Cache

_TOKENS_IN_COMMON = 2  # An output seldom contains two different one-word references.


def _find_outputs_by_scores(table: Table) -> Table:
    """Find output columns that have no usual name by their score columns.

    For example, `big` holds outputs if there is a column of scores named `big-comet`.
    """
    if CANDIDATE.name in table.roles or CANDIDATE.among(list(table.columns)):
        return table
    scores = [name for name in table.columns if fits(table, name, kinds.SCORE)]
    outputs = []
    for name in table.columns:
        is_free = not (name in scores or SOURCE.among([name]) or REFERENCE.among([name]))
        if is_free and any(without_system(score, name) for score in scores):
            outputs.append(name)
    return table.with_role(CANDIDATE.name, *outputs) if outputs else table


_REFERENCE = replace(REFERENCE, usual=f"{REFERENCE.usual} answers?")
_SOURCE = replace(SOURCE, usual=f"{SOURCE.usual} question user_input")
_METRIC_COLUMNS = f"({'|'.join(METRICS)})(:.*)?"
_EXPORT = ExportAdapter((REFERENCE, "references"), (CANDIDATE, "candidate"), _METRIC_COLUMNS)
SCHEMA = Schema(
    unit="segment",
    gold_slot=arguments.REFERENCES,
    output_slot=arguments.CANDIDATES,
    gold=_REFERENCE,
    inputs=[_SOURCE],
    input_files={arguments.SOURCE: _SOURCE},
    output=CANDIDATE,
    adapters=[_EXPORT, _find_outputs_by_scores],
    has_system_column=True,
    first_row_number=1,
    missing="subset",
    unscored_rows=partial(rows_without_gold, REFERENCE),
)
_WITH_UNREFERENCED = replace(SCHEMA, unscored_rows=lambda gold, outputs: ())
_WITHOUT_REFERENCES = replace(SCHEMA, gold=replace(_REFERENCE, required=False))


def read_segments(request: Request, cache: Cache) -> Dataset:
    """Read a request's files. References are required unless all scores come from other tools."""
    if TEXT_METRICS.name in request.options:
        needs_references = any(metric_name(word) in METRICS for word in request.get(TEXT_METRICS))
    else:
        needs_references = not any(system.files_in(arguments.SCORES) for system in request.systems)
    schema = _WITH_UNREFERENCED if request.get(arguments.KEEP_UNREFERENCED) else SCHEMA
    if not needs_references and not request.files_in(arguments.REFERENCES):
        schema = _WITHOUT_REFERENCES
    return cache.call(_join_token_lists, read_dataset(schema, request, cache))


def _join_token_lists(dataset: Dataset) -> Dataset:
    """Join lists of single words that are one tokenised reference, and not several references.

    The lists are treated as tokens if the first system's outputs contain, on average, at least two
    words of their segment's list.
    """
    if not all(dataset.gold):  # The user kept the segments that have no reference.
        dataset = replace(dataset, gold=[texts or [""] for texts in dataset.gold])
    if not dataset.gold or not all(map(kinds.are_tokens, dataset.gold)):
        return dataset
    pairs = zip(candidates_of(dataset)[0], dataset.gold, strict=True)
    shared = (set(text.lower().split()) & set(map(str.lower, tokens)) for text, tokens in pairs)
    if fmean(map(len, shared)) < _TOKENS_IN_COMMON:
        return dataset
    statement = "each list of tokens was joined into one text."
    notice = notice_about(dataset.table.name, "token-lists", statement)
    references = [[" ".join(tokens)] for tokens in dataset.gold]
    return replace(dataset, gold=references, notices=[*dataset.notices, notice])


def candidates_of(dataset: Dataset) -> list[list[str]]:
    """Return each system's outputs. A missing output is an empty string."""
    return [[text or "" for text in system.outputs] for system in dataset.systems]
