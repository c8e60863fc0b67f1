"""Checks that the joined files belong together."""

import re
from collections.abc import Iterator, Sequence
from operator import contains
from typing import Any

from nlpeval.core.notices import Alternative, Notice, SelectRows, notice_about, warning_about
from nlpeval.core.view import Condition, Selection
from nlpeval.inputs.dataset import PairedBy, SystemOutputs
from nlpeval.inputs.joining.join import Joined
from nlpeval.inputs.joining.pairing import SAME_TEXT, PairingTest, vectors
from nlpeval.inputs.questions import question
from nlpeval.inputs.schema import Schema
from nlpeval.inputs.tables.kinds import TEXT, are_sentences, most, text_in
from nlpeval.inputs.tables.roles import ID, SYSTEM, Role, choosing, fits, sample_of
from nlpeval.inputs.tables.table import SAMPLE_ROWS, Table, rows_by_value, taken
from nlpeval.text.language import guess_language
from nlpeval.utils.wording import counted, listed, plural, quoted

# The fewest rows at which chance agreement gets a warning, by how the rows were paired. With fewer,
# the model may just be weak.
_MIN_ROWS_FOR_CHANCE = {"position": 50, "row numbers": 200}
_CHECK_THE_SPLIT = "Check that both files are for the same split, such as dev or test."
_ROWS_TO_JUDGE_A_COLUMN = 3


def dataset_notices(
    schema: Schema, gold: Table, systems: Sequence[SystemOutputs], joins: Sequence[Joined]
) -> Iterator[Notice]:
    """Run every check on each system's outputs."""
    ids, values = gold.values[ID.name], gold.values.get(schema.gold.name)
    gold_vectors = vectors(values) if values and schema.tests_pairing else None
    for system, joined in zip(systems, joins, strict=True):
        yield from _missing_rows(schema, gold, system)
        yield from _unknown_rows(joined)
        yield from _wrong_column(schema, gold, system)
        is_with_gold = gold.whole is not None  # Each system's file has the gold data too.
        if is_with_gold and schema.has_system_column:
            yield from _pooled_systems(schema, system.file)
        if is_with_gold and joined.table.paired:
            yield from _other_gold(schema, gold, system.table, ids)
        if gold_vectors is not None:
            test = PairingTest(gold_vectors, system.outputs)
            paired_by = "key" if is_with_gold else system.paired_by
            yield from pairing_notices(system.name, test, ids, paired_by)


def pairing_notices(
    name: str,
    test: PairingTest,
    ids: Sequence[str],
    paired_by: PairedBy,
    codes: tuple[str, str] = ("misaligned", "misaligned"),
    within: Selection = (),
) -> Iterator[Notice]:
    """Yield a notice if the outputs seem to be paired with the wrong gold rows.

    The user is asked what to do if the outputs match significantly better when shifted or
    reordered. The user is warned if they match no better than shuffled rows would.

    Args:
        name: The system or the file that was paired with the gold rows.
        test: The test of that pairing.
        ids: The gold rows' ids.
        paired_by: How the rows were paired. If it was by a key, the pairing is trusted, and shifted
            outputs get a warning instead of a question.
        codes: The notice codes of the question and of the warning.
        within: Selects this system's rows, in a study where each system has rows of its own.
    """
    if shift := test.shift():
        first, last, home = shift.rows[0], shift.rows[-1], shift.rows[0] + shift.by
        evidence = f"ids {ids[first]} to {ids[last]}; for example, {ids[first]} matches {ids[home]}"
        statement = (
            "some outputs match a neighbouring gold row better than their own. Look for a missing "
            "or an extra line."
        )
        if paired_by == "key":
            rows = SelectRows((*within, Condition.ids(f"{ids[first]} to {ids[last]}")), name)
            yield warning_about(name, codes[0], statement, rows, evidence=evidence)
        else:
            yield question(name, codes[0], statement, evidence=evidence)
    elif paired_by == "key":
        return
    elif strays := test.strays():
        row, home = next(iter(strays.items()))
        statement = (
            "the rows are in a different order from the gold data. Put both files in the same "
            "order, or add ids."
        )
        evidence = f"for example, the output in row {ids[row]} matches gold row {ids[home]}"
        yield question(name, codes[0], statement, evidence=evidence)
    elif len(ids) >= _MIN_ROWS_FOR_CHANCE[paired_by] and test.is_at_chance:
        statement = (
            "its rows match the gold data no better than shuffled rows would. Unless the system is "
            "that weak, check that both files are for the same test set and in the same order."
        )
        yield warning_about(name, codes[1], statement)


def _missing_rows(schema: Schema, gold: Table, system: SystemOutputs) -> Iterator[Notice]:
    ids, values, name = gold.values[ID.name], gold.values.get(schema.gold.name), system.table.name
    rows = (row for row in system.missing_rows if not values or schema.needs_output(values[row]))
    if schema.missing == "unscored" or not (missing := taken(ids, rows, "")):
        return
    code, count = "missing-predictions", f"{len(missing):,} of {len(ids):,}: {listed(missing, 3)}"
    if schema.missing == "ask":
        statement = f"some {plural(schema.unit)} have no prediction. {_CHECK_THE_SPLIT}"
        yield question(name, code, statement, as_given="Score them as wrong", evidence=count)
    else:
        statement = f"{plural(schema.unit)} without a prediction were scored as wrong."
        yield warning_about(name, code, statement, evidence=count)


def _unknown_rows(joined: Joined) -> Iterator[Notice]:
    name, code, key = joined.table.name, "unknown-ids", joined.match.other
    if not (unknown := taken(key.values, joined.unknown_rows, "")):
        return
    if key.row_numbers and len(key.values) > len(joined.rows) and not joined.match.is_informative:
        statement = f"it has more rows than the gold data. {_CHECK_THE_SPLIT}"
        extra = f"{counted(len(unknown), 'extra row')}: {listed(unknown, 3)}"
        yield question(name, code, statement, as_given="Ignore the extra rows", evidence=extra)
    else:
        statement = "ids that are not in the gold data were ignored."
        count = f"{len(unknown):,}: {listed(unknown, 3)}"
        yield notice_about(name, code, statement, evidence=count)


def _wrong_column(schema: Schema, gold: Table, system: SystemOutputs) -> Iterator[Notice]:
    """Report outputs that seem to be from the wrong column: the gold data, the input or numbers."""
    table, role = system.table, schema.output
    columns, answers = table.roles[role.name], gold.values.get(schema.gold.name)
    if not columns or not answers:
        return
    if schema.gold.name in table.values and columns[0] in table.roles[schema.gold.name]:
        statement = (
            f"{quoted(columns[0])} is both the {role.name} and the {schema.gold.name}. "
            "Choose another column for one of the two."
        )
        yield question(table.name, "copies-gold", statement)
    outputs = {row: output for row, output in enumerate(system.outputs[:SAMPLE_ROWS]) if output}
    if len(outputs) < _ROWS_TO_JUDGE_A_COLUMN or not role.kind.is_text:
        return
    if all(_is_among(output, answers[row]) for row, output in outputs.items()):
        yield from _gold_copy(schema, gold, table)
    elif (
        schema.tests_pairing
        and all(map(_is_number, outputs.values()))
        and not most(_is_number, [answers[row] for row in outputs])
    ):
        statement = "its outputs are numbers, not text. Choose another column, or decode token ids."
        yield question(table.name, "numbers-as-text", statement, as_given="Score them as text")
    for name in gold.values.keys() & {each.name for each in schema.inputs if each.kind is TEXT}:
        inputs = taken(gold.values[name], outputs, "")
        in_gold = sum(map(contains, (str(answers[row]) for row in outputs), inputs))
        if all(map(contains, map(str, outputs.values()), inputs)) and 2 * in_gold < len(inputs):
            statement = (
                f"every output contains a copy of its {name}. Check that the right column was "
                "read, or remove the prompt from the outputs."
            )
            yield warning_about(system.name, "copies-input", statement)


def _gold_copy(schema: Schema, gold: Table, table: Table) -> Iterator[Notice]:
    """Ask the user whether the wrong column was read, when the outputs equal the gold data.

    Nothing is asked unless another column could be the outputs or the gold data.
    """
    column = table.roles[schema.output.name][0]
    if re.search("pred|hyp|cand", column.lower()) or schema.output.name in table.chosen:
        return
    own = [name for name in table.free_columns() if name not in gold.columns]
    choices = _other_columns(schema, table, schema.output, own)
    if gold.roles[schema.gold.name] == (column,) and schema.gold.name not in gold.chosen:
        choices += _other_columns(schema, gold, schema.gold, list(gold.free_columns()))
    if choices:
        statement = (
            f"{quoted(column)} is a copy of the gold data. Was the wrong column read as the "
            "outputs or as the gold data?"
        )
        as_given = f"Score {quoted(column)}"
        yield question(table.name, "copies-gold", statement, *choices, as_given=as_given)


def _other_columns(
    schema: Schema, table: Table, role: Role, columns: Sequence[str]
) -> list[Alternative]:
    """Return a choice for each of these columns whose values would suit the role."""
    return [
        Alternative(f"Use {quoted(name)} as the {role.name}", choosing(table, role, name))
        for name in columns
        if not any(each.among([name]) for each in schema.inputs)
        and fits(table, name, role.kind)
        and role.kind.is_likely(sample_of(table, name))
    ]


def _pooled_systems(schema: Schema, table: Table) -> Iterator[Notice]:
    """Ask the user whether a column names systems, if the gold texts repeat for each value."""
    if table.roles.get(SYSTEM.name) or SYSTEM.name in table.chosen:
        return
    answers = list(map(str, table.values.get(schema.gold.name, ())))
    distinct = set(answers)
    if not _ROWS_TO_JUDGE_A_COLUMN <= len(distinct) <= len(answers) / 2:
        return
    if not are_sentences(sorted(distinct)[:SAMPLE_ROWS]):  # Labels repeat in any group.
        return
    for name in table.free_columns():
        groups = rows_by_value(table.keys([name])).values()
        has_each_once = all(len(rows) < 2 * len(distinct) for rows in groups)
        if has_each_once and all(set(taken(answers, rows, "")) == distinct for rows in groups):
            doubt = (
                f"the same examples occur for every value of {quoted(name)}. Does that column "
                "name different systems?"
            )
            split = Alternative("Score each as a system", choosing(table, SYSTEM, name))
            as_given = "Score all rows together"
            yield question(table.name, "several-systems", doubt, split, as_given=as_given)
            return


def _is_number(value: Any) -> bool:
    return bool(re.fullmatch(r"[-\[(\s]*+\d[-+\d.,e\s\])\[(]*", str(text_in(value))))


def _is_among(output: Any, gold: Any) -> bool:
    return bool(output == gold or (isinstance(gold, list) and output in gold))


def language_notices(first: Table, other: Table, role: str, test: PairingTest) -> Iterator[Notice]:
    """Ask the user about an extra reference file whose language differs from the first file's.

    The file may be the source text, given as a reference by mistake.
    """
    if test.agreement > SAME_TEXT / 2:  # Guessing a language is slow.
        return
    expected, found = (
        guess_language([texts[0] for texts in table.values[role] if texts])
        for table in (first, other)
    )
    if found != expected:
        statement = (
            f"it is in a different language from {first.name}. If it is the source text, give it "
            "as the source instead."
        )
        evidence, as_given = f"{found}, not {expected}", "Use it as a reference"
        yield question(
            other.name, "other-language", statement, as_given=as_given, evidence=evidence
        )


def _other_gold(schema: Schema, gold: Table, table: Table, ids: Sequence[str]) -> Iterator[Notice]:
    """Yield a question for the user if two systems' files have different gold data for a row."""
    for role in (schema.gold, *schema.inputs):
        firsts, others = gold.values.get(role.name, ()), table.values.get(role.name, ())
        pairs = zip(ids, firsts, others, strict=False)
        if differing := [name for name, first, own in pairs if first and own and first != own]:
            statement = (
                f"some rows have a different {role.name} here than in {gold.name}. Run both "
                "systems on the same data."
            )
            evidence = f"{counted(len(differing), 'row')}: {listed(differing, 3)}"
            yield question(table.name, "other-documents", statement, evidence=evidence)
            return
