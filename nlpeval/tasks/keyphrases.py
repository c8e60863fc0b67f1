"""Key phrase extraction, by OpenKP's rules."""

import numpy as np

from nlpeval.metrics.measure import Measure, f_score, mean_of, ratio
from nlpeval.readers.columns import Chosen, Role
from nlpeval.readers.load import VALUE, Data, check_roles, read_table
from nlpeval.readers.records import join
from nlpeval.readers.systems import by_system
from nlpeval.readers.table import Table
from nlpeval.results import Notice
from nlpeval.tasks.evaluation import Evaluation, Feature, Features, System
from nlpeval.tasks.features import lengths, with_own_columns
from nlpeval.wording import counted, listed

ID = Role("id", "url id")
PHRASES = Role("keyphrases", "key_?phrases keywords phrases")
TEXT = Role("text", "text document")
ROLES = (ID, PHRASES, TEXT)
_DEPTHS = (3, 1, 5)  # The leaderboard ranks by F1@3.


def _phrases(table: Table) -> list[list[str]]:
    """Lower-cased, without blanks and repeats. A phrase is a string or a list of tokens."""
    column = VALUE if VALUE in table.columns else table.require(PHRASES)
    pages = []
    for row, cell in enumerate(table.lists(column)):
        if cell == [table.columns[column][row]]:  # One cell of a flat file: "a; b".
            cell = cell[0].split(";") if isinstance(cell[0], str) else cell
        tokens = [phrase.split() if isinstance(phrase, str) else phrase for phrase in cell]
        if not all(
            isinstance(own, list) and all(isinstance(t, str) for t in own) for own in tokens
        ):
            raise table.error("a phrase must be a string or a list of tokens. Mend it.", row)
        pages.append(list(dict.fromkeys(" ".join(t).lower().strip() for t in tokens if t and t[0])))
    return pages


def evaluate(gold: Data, predictions: Data, chosen: Chosen | None = None) -> Evaluation:
    check_roles(chosen, ROLES)
    table = read_table(gold, ROLES, chosen, "gold")
    ids, wanted = table.keys(table.require(ID)), _phrases(table)
    table.index(ids)
    systems, notices = [], list(table.notices)
    if bare := [name for name, own in zip(ids, wanted, strict=True) if not own]:
        message = (
            f"{counted(len(bare), 'page')} without a gold phrase left out ({listed(bare, 3)})."
        )
        notices.append(Notice("no-gold-phrases", message))
    for name, data in by_system(predictions, ids=ids).items():
        own = read_table(data, (ID, PHRASES), name=name)
        pages = _phrases(own)
        rows, told = join(ids, own, own.find(ID), "page")
        given = [[] if row is None else pages[row][: max(_DEPTHS)] for row in rows]
        systems.append(System(name, _measures(given, wanted), {"phrases": given}))
        notices += told
    texts = table.optional_texts(TEXT) or [""] * len(ids)

    def describe() -> Features:
        features = {
            "gold phrases": Feature([len(own) for own in wanted]),
            "longest gold phrase": Feature(
                [max((len(p.split()) for p in own), default=0) for own in wanted]
            ),
            "length": lengths(texts),
        }
        return with_own_columns(features, table.others([*map(table.find, ROLES), "VDOM"]))

    shown = {"gold phrases": wanted} | ({"text": texts} if any(texts) else {})
    return Evaluation("keyphrases", "page", ids, shown, texts, systems, describe, notices)


def _measures(given: list[list[str]], wanted: list[list[str]]) -> dict[str, Measure]:
    sizes = np.array([len(own) for own in wanted])
    measures = {}
    for k in _DEPTHS:
        hits = np.array(
            [len(set(own[:k]) & set(gold)) for own, gold in zip(given, wanted, strict=True)]
        )
        precision, recall = hits / k, ratio(hits, sizes, 0)  # By k, even with fewer predictions.
        parts = {"F1": f_score(precision, recall), "Precision": precision, "Recall": recall}
        for title, values in parts.items():
            measures[f"{title.lower()}@{k}"] = mean_of(
                f"{title}@{k}", values, counts=sizes > 0, signature="scorer:openkp"
            )
    return dict(sorted(measures.items(), key=lambda item: not item[0].startswith("f1")))
