"""Reading questions with their gold answers, and each system's outputs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import isnan
from string import ascii_uppercase
from typing import cast

from nlpeval.core.files import Data, File
from nlpeval.core.options import Slot
from nlpeval.core.request import Request
from nlpeval.inputs.adapters.evouna import split_evouna_answers
from nlpeval.inputs.adapters.export import ExportAdapter
from nlpeval.inputs.adapters.scored_tables import from_lighteval, from_opencompass
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.files.records import table_from_records
from nlpeval.inputs.pipeline import read_dataset
from nlpeval.inputs.schema import Schema, rows_without_gold
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.cells import as_list, field_at, unpacked
from nlpeval.inputs.tables.chats import turns_in
from nlpeval.inputs.tables.roles import CANDIDATE, REFERENCE, SUFFIX, Role, choosing
from nlpeval.inputs.tables.table import Table, rows_by_value, taken
from nlpeval.metrics.answers.free_form import FREE_FORM_METRICS, Problem
from nlpeval.metrics.answers.output_errors import Attempt
from nlpeval.tasks.scored.reading.log_files import LogFile
from nlpeval.tasks.scored.reading.roles import ID, TRIAL
from nlpeval.tasks.scored.reading.runs import read_runs
from nlpeval.tasks.scored.reading.samples import SAMPLES, one_row_per_example, with_samples
from nlpeval.utils.cache import Cache

OUTPUTS = Slot(
    name="outputs",
    label="Outputs",
    help="A file of outputs for each system, or a table or harness log that has the gold too.",
    several=True,
    takes_text=True,
    takes_rows=True,
)
REFERENCES = Slot(
    name="references",
    label="Gold answers",
    help="The gold answers: a table, or one answer per line.",
    flags=("--references", "-r"),
    required=False,
    when_optional="unless in the same table",
    positional=False,
    takes_text=True,
)


def _options_in(cell: object) -> list[str]:
    value = unpacked(cell)
    if isinstance(value, dict) and "text" not in value:  # As in {"A": "Oslo", "B": "Rome"}
        value = list(value.values())
    return list(map(str, kinds.texts_in(value)))


_GOLD = Role(
    "target",
    "(gold(en)?|correct|true|expected|reference)_answers? ground_truths? answer_?key "
    f"{REFERENCE.usual.replace('labels?', 'answers? labels?')}",
    kinds.TEXTS,
    required=True,
    several=True,
)
# The whole output comes before `pred`, which may be only the part that was extracted from it.
_OUTPUT = Role(
    "output",
    f"generat(ed|ion)(_text)? (model_|raw_)?(responses?|completions?|outputs?){SUFFIX} "
    f"(model|generated|predicted)_answer {CANDIDATE.usual} answer(?!_ind){SUFFIX}",
    replace(kinds.TEXT, text_use="searched"),
    required=True,
    several=True,
)
_QUESTION = Role("input", "question query problem input user_input prompt", kinds.TEXT)
_OPTIONS = Role(
    "options",
    "options choices",
    kinds.Kind(
        fits=lambda cell: len(_options_in(cell)) > 1,
        convert=lambda table, column: list(map(_options_in, table.column(column))),
    ),
)
_STOP_REASON = Role("stop_reason", "(finish|stop)_reason", kinds.TEXT)
VERDICT = Role("verdict", "(is_)?correct verdict judge(ment)? passed", kinds.SCORE)
EXTRACTED = Role("extracted", "extracted(_answer)? predicted_answer pred(iction)?", kinds.TEXT)
# A list of `predictions` is ranked, and only its first item counts. These are samples.
_SAMPLED = Role("sampled", "(model_)?(responses|completions|outputs|generations|generated_texts)")
ACCURACY = "accuracy"  # The metric that scores each question by the type of its gold answers.


def _one_row_per_output(table: Table) -> Table:
    """Split each list of sampled outputs, or reply from OpenAI or vLLM, into a row per output."""
    replies = filter(table.column, ("response.body.choices", "response.choices"))
    column = next(replies, "") or next(iter(_SAMPLED.among(list(table.columns))), "")
    cells, outer = table.column(column), column.partition(".")[0]
    is_chosen = {role for role, names in table.chosen.items() if names in (outer, (outer,))}
    is_other = is_chosen != table.chosen.keys() & {_OUTPUT.name} or _OUTPUT.name in table.roles
    has_lists = any(isinstance(unpacked(cell), list) and not turns_in(cell) for cell in cells)
    if table.system is None or is_other or not has_lists:
        return table
    lists = [as_list(cell) or [""] for cell in cells]
    sizes, items = list(map(len, lists)), [item for own in lists for item in own]
    columns = {outer: [kinds.text_in(field_at(each, "message") or each) for each in items]}
    if any(reasons := [field_at(each, "finish_reason") or "" for each in items]):
        columns["finish_reason"] = reasons
    for name in (n for r in (_STOP_REASON, VERDICT, EXTRACTED) for n in r.among([*table.columns])):
        if list(map(len, own := list(map(as_list, table.columns[name])))) == sizes:
            columns[name] = [item for cell in own for item in cell]
    table = table.with_role(_OUTPUT.name, outer)
    return with_samples(table, sizes, columns) if max(sizes) > 1 else table.with_columns(columns)


def _name_systems(table: Table) -> Table:
    """Name the systems in columns such as `answer_big`, or in records such as `big.solution`.

    A system's other columns, such as `judge_big` or `big.is_correct`, are then assigned to it too.
    """
    if _OUTPUT.name in (*table.chosen, *table.roles):
        return table
    paths = table.paths(table.columns)
    fields = rows_by_value(path.partition(".")[2] for path in paths)
    field = next(iter(_OUTPUT.among(list(fields))), "solution")
    names = {paths[at]: paths[at].partition(".")[0] for at in fields.get(field, ())}
    if len(names) > 1:
        own = (path for path in paths if path.partition(".")[0] in names.values())
        table = table.dropping(names.values()).with_columns({p: table.column(p) for p in own})
    else:
        columns = _OUTPUT.among(list(table.columns))
        names = {n: n.removeprefix("answer_") for n in columns if n.startswith("answer_")}
    return table.renamed(names).with_role(_OUTPUT.name, *names.values()) if names else table


def _merge_samples(table: Table) -> Table:
    """Merge the rows that are samples of one question, even if the file has no question texts."""
    return one_row_per_example(replace(table, roles={_QUESTION.name: (), **table.roles}))


_COMPUTED = "|".join([*FREE_FORM_METRICS, ACCURACY, VERDICT.name, EXTRACTED.name, r"pass[@^]\d+"])
SCHEMA = Schema(
    unit="question",
    gold_slot=REFERENCES,
    output_slot=OUTPUTS,
    id=ID,
    gold=_GOLD,
    inputs=[_QUESTION, _OPTIONS],
    output=_OUTPUT,
    details=[_STOP_REASON, VERDICT, EXTRACTED, TRIAL],
    adapters=[
        ExportAdapter((_GOLD, "answers"), (_OUTPUT, "output"), _COMPUTED),
        from_lighteval,
        from_opencompass,
        split_evouna_answers,
        _one_row_per_output,
        _name_systems,
    ],
    merge_repeats=_merge_samples,
    has_system_column=True,
    not_features="answer_(index|idx)",
    first_row_number=1,
    missing="subset",
    unscored_rows=partial(rows_without_gold, _GOLD),
    tests_pairing=False,
)


def read_answers(request: Request, cache: Cache) -> Dataset:
    """Read a request's tables, plain lines and harness logs."""

    def read(_slot: str, files: Sequence[Data]) -> Sequence[Data]:
        logs = [file for file in files if isinstance(file, File) and LogFile.of(file).kind]
        is_log = len(logs) == len(files) > 0
        return [cast(Data, cache.call(_log_table, *logs))] if is_log else files

    return read_dataset(SCHEMA, request.with_each_slot(read), cache)


def _log_table(*files: File) -> Table:
    """Return one model's harness logs as a plain table.

    A row's first logged score becomes its right-or-wrong verdict, if that score is 0 or 1.
    """
    logs, records = list(map(LogFile.of, files)), []
    for table in (table for run in read_runs(logs) for table in run.tables()):
        for cells in zip(*table.columns.values(), strict=True):
            row = dict(zip(table.columns, cells, strict=True))
            for epoch in row.get("samples") or [row]:
                score = next(iter(epoch["scores"].values()), None)
                record = {name: row[name] for name in ("subtask", "input", "target", "fields")}
                record |= {"id": f"{row['subtask']}/{row['id']}", "output": epoch["output"]}
                records.append(record | {VERDICT.name: str(score) if score in (0, 1) else ""})
    if not (generated := [record for record in records if record["output"] is not None]):
        raise logs[0].error("it holds no generated text. Give a log of outputs, or use “compare”.")
    table = replace(table_from_records(logs[0].name, generated), format="harness log")
    return table.counting_left_out(len(records) - len(generated), "no generated text")


def attempts_of(system: SystemOutputs) -> list[list[Attempt]]:
    """Return a system's outputs for each question. A missing output is a blank one."""
    if (samples := system.table.values.get(SAMPLES)) is None:
        return [[attempt] for attempt in _attempts(system.table)]
    attempts = list(_attempts(next(filter(None, samples)).table))
    return [taken(attempts, own.rows if own else [None], Attempt("")) for own in samples]


def _attempts(table: Table) -> Iterator[Attempt]:
    roles = _OUTPUT, _STOP_REASON, VERDICT, EXTRACTED
    columns = (table.values.get(role.name) or [None] * len(table) for role in roles)
    for row, (output, reason, verdict, extracted) in enumerate(zip(*columns, strict=True)):
        if verdict not in (None, 0, 1) and not isnan(verdict):
            problem = "a verdict must be right or wrong, such as true or 0."
            raise table.error(problem, row, choosing(table, VERDICT, ""))
        yield Attempt(output or "", reason or "", verdict, extracted)


def problems_in(dataset: Dataset) -> list[Problem]:
    """Return the questions. Gold answers given as option numbers are converted to letters."""
    gold, options = dataset.gold, [tuple(own or ()) for own in dataset.texts(_OPTIONS.name)]
    pairs = [(text, own) for texts, own in zip(gold, options, strict=True) for text in texts]
    are_indexes = all(text in map(str, range(len(own) + 1)) and own for text, own in pairs)
    if are_indexes and not all(text in own for text, own in pairs):
        from_zero = any(text == "0" for text, _ in pairs)
        if from_zero == any(text == str(len(own)) for text, own in pairs):
            problem = "it is not clear whether the gold answers count the options from 0 or from 1."
            raise dataset.table.error(f"{problem} Give the options' letters instead.")
        letters = {str(n): c for n, c in enumerate(ascii_uppercase, 0 if from_zero else 1)}
        gold = [[letters.get(text, text) for text in texts] for texts in gold]
    return list(map(Problem, gold, dataset.texts(_QUESTION.name), options))
