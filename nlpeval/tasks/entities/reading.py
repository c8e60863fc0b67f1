"""Reading each sentence's tokens and tags, and checking that a system tagged the same tokens."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from nlpeval.core.notices import Notice, SetOption
from nlpeval.core.options import CommaList, Slot
from nlpeval.inputs.adapters.export import ExportAdapter
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.questions import question
from nlpeval.inputs.schema import Schema
from nlpeval.inputs.tables.cells import key, unpacked
from nlpeval.inputs.tables.kinds import Kind, most
from nlpeval.inputs.tables.roles import SUFFIX, Role
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.entities.conll import read_conll
from nlpeval.tasks.entities.spans import TAG
from nlpeval.utils.wording import counted, quoted

GOLD = Slot(name="gold", label="Gold tags", help="A CoNLL file, or a table of tokens and tags.")
PREDICTIONS = Slot(
    name="predictions",
    label="Predictions",
    help="For each system, its tags for the same tokens.",
    required=False,
    when_optional="unless the gold file has them",
)
LABELS = CommaList(
    name="labels",
    label="Tag names",
    help="The tags that the numbers 0, 1, 2 and so on stand for, as in O,B-PER,I-PER.",
)


def _items(cell: object) -> list[str]:
    """Return the tokens or tags in a cell, which is a list or has spaces between them."""
    value = unpacked(cell)
    return list(map(str, value)) if isinstance(value, list) else str(value).split()


def as_cell(items: Sequence[str]) -> str:
    """Write a sentence's tokens or tags in one cell, from which they can be read back."""
    text = " ".join(items)
    return text if _items(text) == items else json.dumps(items, ensure_ascii=False)


_LISTS = Kind(lambda _: True, lambda table, column: list(map(_items, table.column(column))))
_TAGS = replace(_LISTS, is_likely=lambda cells: most(TAG.fullmatch, _items(cells[0])))
_USUAL = "(ner|ne|entity|bio|iob)(_?(tags?|labels?))? tags? labels?"
TOKENS = Role("tokens", "tokens? words?", _LISTS)
TAGS = Role("tags", f"(gold|true)(_tags?|_labels?)? y_true {_USUAL}", _TAGS, required=True)
PREDICTION = replace(
    TAGS, name="prediction", usual=f"(y_)?pred(ictions?|icted|s)?{SUFFIX} {_USUAL}", several=True
)
SCHEMA = Schema(
    unit="sentence",
    gold_slot=GOLD,
    output_slot=PREDICTIONS,
    gold=TAGS,
    inputs=[TOKENS],
    output=PREDICTION,
    details=[TOKENS],
    text_adapters=[read_conll],
    adapters=[ExportAdapter((TAGS, "gold tags"), (PREDICTION, "tags"), "f1|precision|recall")],
    not_features=r"\d+|\w+_tags",
    missing="ask",
    tests_pairing=False,  # The number of tags in each sentence is a stricter test.
)


def tags_in(table: Table, role: Role, names: Sequence[str], gold: Table) -> list[list[str]]:
    """Return each sentence's tags, with numbers replaced by `names`. A missing row is all O."""
    by_number = {str(number): name for number, name in enumerate(names)}
    sentences = []
    for row, wanted in enumerate(gold.values.get(TOKENS.name) or gold.values[TAGS.name]):
        given = table.values[role.name][row]
        tags = ["O"] * len(wanted) if given is None else [by_number.get(key(t), t) for t in given]
        if (bad := next((tag for tag in tags if not TAG.fullmatch(tag)), None)) is not None:
            if key(bad).isdecimal():
                problem = f"the tag {quoted(bad)} is a number. Name all the tags, in order from 0."
                raise table.error(problem, row, SetOption(LABELS.name))
            problem = f"{quoted(bad)} is not a BIO, BIOES or IO tag, such as O, B-PER or I-PER."
            raise table.error(problem, row)
        if len(tags) != len(wanted):
            raise table.error(
                f"it has {counted(len(tags), 'tag')}, but the sentence in {gold.name} has "
                f"{counted(len(wanted), 'token')}. Give one tag for each token, not for each "
                "subword, and keep the sentences in the same order.",
                row,
            )
        sentences.append(tags)
    return sentences


def token_questions(dataset: Dataset, system: SystemOutputs) -> Iterator[Notice]:
    """Ask if a system's tokens are not those of the gold data."""
    both = dataset.inputs.get(TOKENS.name, ()), system.details.get(TOKENS.name, ())
    for name, wanted, given in zip(dataset.ids, *both, strict=False):
        if given and given != wanted:
            own, other = next((a or "", b or "") for a, b in zip_longest(given, wanted) if a != b)
            statement = "its tokens differ from the gold data's. Are these the same sentences?"
            evidence = f"sentence {name} has {quoted(own)} for {quoted(other)}"
            yield question(system.table.name, "other-tokens", statement, evidence=evidence)
            return
