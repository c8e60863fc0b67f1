"""Converting the dataset to one `LoggedRow` for each system and example."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import compress
from operator import itemgetter
from statistics import fmean
from typing import Any

import numpy as np

from nlpeval.core.notices import InputError, Notice, warning_about
from nlpeval.inputs.adapters.logs import flattened
from nlpeval.inputs.adapters.pairwise import OPPONENT_OUTPUT
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.tables.chats import Turn, turns_in
from nlpeval.inputs.tables.roles import sample_of
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.scored.reading.roles import HUMAN_SCORE, INPUT, OUTPUT, SCORE, shown_text
from nlpeval.tasks.scored.reading.samples import SAMPLES
from nlpeval.tasks.scored.reading.tables import numeric_columns
from nlpeval.utils.arrays import Mask
from nlpeval.utils.wording import listed

LoggedValue = float | list[Any]  # A row's score, or the items that a corpus metric combines.


@dataclass(kw_only=True, slots=True)
class LoggedRow:
    """What one system did on one example. A harness's table has a column for each attribute.

    Attributes:
        subtask: The task or dataset that the example is from.
        input: What was asked, without the prompt's template and few-shot examples.
        target: The correct answer.
        prompt: The whole prompt, as the model saw it.
        output: The generated text, or `None` if the model only ranked choices.
        stop_reason: Why the model stopped generating, such as "max_tokens", if that was logged.
        scores: The value of each metric that the row has. It is empty if the row is missing.
        fields: The example's other data, by name.
        choices: Each choice of a multiple-choice question, with its probability.
        answers: The answer that each filter or scorer found in the output.
        explanations: Each scorer's explanation.
        transcript: The turns of a chat, or of an agent with its tools.
        opponent: The model that a judge compared the output with.
        opponent_output: That model's output.
        samples: A row for each repeat, if the example was run several times. This row then has
            their mean scores, and the first one's output.
    """

    subtask: str = ""
    input: str = ""
    target: str = ""
    prompt: str = ""
    output: str | None = None
    stop_reason: str = ""
    scores: Mapping[str, LoggedValue] = field(default_factory=dict)
    fields: Mapping[str, object] = field(default_factory=dict)
    choices: Sequence[tuple[str, float]] = ()
    answers: Mapping[str, str] = field(default_factory=dict)
    explanations: Mapping[str, str] = field(default_factory=dict)
    transcript: Sequence[Turn] = ()
    opponent: str = ""
    opponent_output: str = ""
    samples: Sequence["LoggedRow"] = ()

    @property
    def all_samples(self) -> Sequence["LoggedRow"]:
        """Its samples, or just this row if the example was run once."""
        return self.samples or (self,)

    @property
    def chosen(self) -> str:
        """The likeliest choice, or else the output."""
        return max(self.choices, key=itemgetter(1))[0] if self.choices else self.output or ""

    @property
    def extracted(self) -> dict[str, str]:
        """The answers that were extracted from the output, except any that equal all of it."""
        if self.output is None:
            return {}
        output = self.output.strip().lower()
        return {name: text for name, text in self.answers.items() if text.strip().lower() != output}


@dataclass(frozen=True)
class PairedRows:
    """Every system's row for every example.

    Attributes:
        ids: Each example's id.
        subtasks: Each example's subtask.
        rows: Each system's rows, by its name.
        present: Whether each system logged each example, as systems × examples.
    """

    ids: Sequence[str]
    subtasks: Sequence[str]
    rows: Mapping[str, Sequence[LoggedRow]]
    present: Mask

    @property
    def first(self) -> Sequence[LoggedRow]:
        """The first system's rows, from which the inputs and targets are taken."""
        return next(iter(self.rows.values()))

    @property
    def has_samples(self) -> bool:
        """Whether any system ran an example several times."""
        return any(row.samples for rows in self.rows.values() for row in rows)


def pair_rows(dataset: Dataset, logged: Collection[str], asked: Sequence[str]) -> PairedRows:
    """Return every system's row for every example. A missing row is filled in, with no scores.

    Args:
        dataset: What the pipeline read.
        logged: The `owner` names of the systems that were read from a harness's logs. The other
            systems were read from plain tables.
        asked: The metrics that the user chose. In a table, these can be any columns of numbers.
    """
    rows = {}
    for system in dataset.systems:
        is_log = system.owner in logged
        rows[system.name] = list(
            _log_rows(system) if is_log else _example_rows(system.table, asked)
        )
    present = np.array([[row is not None for row in each.rows] for each in dataset.systems])
    if not present.all(axis=0).any():
        raise InputError("No id is in every file. Give results for the same examples.")
    by_system, holders = list(rows.values()), present.argmax(axis=0).tolist()
    for own, place in np.argwhere(~present).tolist():
        row = by_system[holders[place]][place]  # From the first system that has it.
        blank = LoggedRow(
            subtask=row.subtask, input=row.input, target=row.target, fields=row.fields
        )
        by_system[own][place] = blank
    ids, subtasks = dataset.ids, [row.subtask for row in by_system[0]]
    if all(len({row.subtask for row in own}) == 1 for own in by_system):
        ids = [name.removeprefix(f"{subtasks[0]}/") for name in ids]
    return PairedRows(ids, subtasks, rows, present)


def missing_row_notices(paired: PairedRows) -> Iterator[Notice]:
    """Yield a warning for each system that lacks rows that another system has."""
    statement = (
        "it lacks some rows that another system has. Each score uses the system's own rows, and "
        "each difference uses the rows that both systems have."
    )
    for name, has in zip(paired.rows, paired.present, strict=True):
        if missing := int((~has).sum()):
            where = listed(dict.fromkeys(filter(None, compress(paired.subtasks, ~has))), 3)
            evidence = f"{missing:,} of {len(has):,}" + (f", in {where}" if where else "")
            yield warning_about(name, "unshared-rows", statement, evidence=evidence)


def _log_rows(system: SystemOutputs) -> Iterator[LoggedRow]:
    columns = {**system.table.columns, "output": system.outputs}
    names = [each.name for each in fields(LoggedRow) if each.name in columns]
    for cells in zip(*(columns[name] for name in names), strict=True):
        pairs = zip(names, cells, strict=True)
        row = {name: cell for name, cell in pairs if cell or name == "output"}
        samples = [LoggedRow(**each) for each in row.pop("samples", ())]
        yield LoggedRow(**row, samples=samples)


def _example_rows(table: Table, asked: Sequence[str]) -> Iterator[LoggedRow]:
    """Yield a table's row for each example, with its samples if it has several."""
    if SAMPLES not in table.values:
        yield from _table_rows(table, asked)
        return
    rows = list(_table_rows(next(filter(None, table.values[SAMPLES])).table, asked))
    groups = [[rows[row] for row in own.rows] if own else [] for own in table.values[SAMPLES]]
    varying = {
        name
        for samples in groups
        for each in samples[1:]
        for name, cell in each.fields.items()
        if cell != samples[0].fields.get(name)
    }
    for samples in groups:
        first = samples[0] if samples else LoggedRow()
        metrics = dict.fromkeys(metric for each in samples for metric in each.scores)
        yield replace(
            first,
            scores={metric: _mean_score(samples, metric) for metric in metrics},
            fields={name: cell for name, cell in first.fields.items() if name not in varying},
            samples=samples if len(samples) > 1 else (),
        )


def _mean_score(samples: Sequence[LoggedRow], metric: str) -> float:
    scores = (each.scores.get(metric) for each in samples)
    return fmean(score for score in scores if isinstance(score, float))


def _table_rows(table: Table, asked: Sequence[str]) -> Iterator[LoggedRow]:
    free, chosen = table.free_columns(), {name.lower().partition(":")[0] for name in asked}
    added = numeric_columns(table, [name for name in free if name.lower() in chosen])
    added += table.roles.get(HUMAN_SCORE, ())
    scores = {n.lower(): SCORE.kind.convert(table, n) for n in (*table.roles[SCORE.name], *added)}
    used = {*added, *(name for names in table.roles.values() for name in names)}
    opposed = free.pop(OPPONENT_OUTPUT, None)
    possible = (*table.roles[OUTPUT.name], *free, *table.roles[INPUT.name])
    chats = [name for name in possible if any(map(turns_in, sample_of(table, name)))]
    transcripts = table.column(chats[0]) if chats else None
    for row in range(len(table)):
        texts = {role: values[row] for role, values in table.values.items()}
        record = flattened({name: cells[row] for name, cells in free.items() if name not in chats})
        turns = turns_in(transcripts[row]) if transcripts else []
        answer, prompt = (str(record.pop(n, "")) for n in ("extracted_answer", "judge_prompt"))
        yield LoggedRow(
            subtask=texts.get("subtask") or "",
            input=texts.get("input") or next((t.text for t in turns if t.speaker == "user"), ""),
            target=texts.get("target") or "",
            prompt=prompt,
            output=texts.get("output"),
            stop_reason=str(record.get("finish_reason") or record.get("stop_reason") or ""),
            scores={name: own[row] for name, own in scores.items() if not math.isnan(own[row])},
            fields={path: cell for path, cell in record.items() if path not in used},
            answers={"": answer} if answer else {},
            explanations={"judge": texts["explanation"]} if texts.get("explanation") else {},
            transcript=turns if len(turns) > 1 else (),
            opponent=texts.get("opponent") or "",
            opponent_output=shown_text(opposed[row]) if opposed else "",
        )
