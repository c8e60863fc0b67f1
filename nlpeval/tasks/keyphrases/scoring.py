"""Key phrase extraction, by OpenKP's rules."""

import numpy as np

from nlpeval.core.evaluation import Evaluation, Feature, Features, System
from nlpeval.core.measure import Measure, f_score, mean_of, ratio
from nlpeval.core.results import Notice
from nlpeval.core.wording import counted, listed
from nlpeval.formats.columns import Chosen, Role
from nlpeval.formats.load import VALUE, Data, check_roles, read_table
from nlpeval.formats.records import join
from nlpeval.formats.systems import by_system
from nlpeval.formats.table import Table
from nlpeval.tasks.features import lengths, with_own_columns

ID = Role("id", "url id")
PHRASES = Role("keyphrases", "key_?phrases keywords phrases")
TEXT = Role("text", "text document")
ROLES = (ID, PHRASES, TEXT)
_DEPTHS = (3, 1, 5)  # The leaderboard ranks by F1@3.


def _phrases(table: Table) -> list[list[str]]:
    """Lower-cased, without blanks and repeats. A phrase is a string or a list of tokens."""
    column = VALUE if VALUE in table.columns else table.require(PHRASES)
    pages = []
    for row, phrases in enumerate(table.lists(column)):
        if isinstance(cell := table.columns[column][row], str) and phrases == [cell]:
            phrases = cell.split(";")  # A flat file has them all in one cell.
        tokens = [phrase.split() if isinstance(phrase, str) else phrase for phrase in phrases]
        if not all(map(_are_tokens, tokens)):
            raise table.error("a phrase must be a string or a list of tokens. Mend it.", row)
        pages.append(list(dict.fromkeys(" ".join(t).lower().strip() for t in tokens if t and t[0])))
    return pages


def _are_tokens(phrase: object) -> bool:
    return isinstance(phrase, list) and all(isinstance(token, str) for token in phrase)


def evaluate(gold: Data, predictions: Data, chosen: Chosen | None = None) -> Evaluation:
    check_roles(chosen, ROLES)
    table = read_table(gold, ROLES, chosen, "gold")
    ids, wanted = table.keys(table.require(ID)), _phrases(table)
    table.index(ids)
    systems, notices = [], list(table.notices)
    if bare := [name for name, own in zip(ids, wanted, strict=True) if not own]:
        message = f"{counted(len(bare), 'page')} with no gold phrase left out ({listed(bare, 3)})."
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
        longest = [max((len(phrase.split()) for phrase in own), default=0) for own in wanted]
        features = {
            "gold phrases": Feature([len(own) for own in wanted]),
            "longest gold phrase": Feature(longest),
            "length": lengths(texts),
        }
        return with_own_columns(features, table.others([*map(table.find, ROLES), "VDOM"]))

    shown = {"gold phrases": wanted} | ({"text": texts} if any(texts) else {})
    return Evaluation("keyphrases", "page", ids, shown, texts, systems, describe, notices)


def _measures(given: list[list[str]], wanted: list[list[str]]) -> dict[str, Measure]:
    sizes = np.array([len(own) for own in wanted])
    pages = list(zip(given, map(set, wanted), strict=True))
    hits = {k: np.array([len(gold.intersection(own[:k])) for own, gold in pages]) for k in _DEPTHS}
    precision = {k: hits[k] / k for k in _DEPTHS}  # By k, even with fewer predictions.
    recall = {k: ratio(hits[k], sizes, 0) for k in _DEPTHS}
    f1 = {k: f_score(precision[k], recall[k]) for k in _DEPTHS}
    return {
        f"{title.lower()}@{k}": mean_of(
            f"{title}@{k}", values[k], counts=sizes > 0, signature="scorer:openkp"
        )
        for title, values in {"F1": f1, "Precision": precision, "Recall": recall}.items()
        for k in _DEPTHS
    }
