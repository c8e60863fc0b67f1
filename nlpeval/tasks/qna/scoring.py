"""MS MARCO question answering, by the official scorer's rules."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from nlpeval.core.evaluation import Evaluation, Feature, Features, System
from nlpeval.core.measure import Measure, f_score, mean_of, ratio
from nlpeval.core.results import Floats, Mask, Notice
from nlpeval.core.wording import counted
from nlpeval.formats.columns import Chosen, Role
from nlpeval.formats.load import VALUE, Data, check_roles, read_table
from nlpeval.formats.records import join
from nlpeval.formats.systems import by_system
from nlpeval.formats.table import Table
from nlpeval.metrics import bleu
from nlpeval.metrics.corpus import Corpus, encode
from nlpeval.metrics.rouge import common_subsequences
from nlpeval.tasks.features import flags, lengths, question_words, with_own_columns
from nlpeval.tasks.generation.reading import check_lengths
from nlpeval.text.pipeline import english_tokens
from nlpeval.text.tokens import words

NO_ANSWER = "No Answer Present."
ID = Role("id", "query_id qid id")
ANSWERS = Role("answers", "answers? predictions?")
QUERY = Role("query", "query question")
WELL_FORMED = Role("well_formed", "well_?formed(_?answers)?")
ROLES = (ID, ANSWERS, QUERY, WELL_FORMED)
_Answers = Sequence[str | None]  # `None` where the candidate is missing.
_ABSTAINING = re.compile(r"\W*no\W+answer\W+present\W*", re.IGNORECASE)
_ORDERS = 4
_SIGNATURE = "scorer:msmarco|tok:spacy|case:lc"
_ROUGE_BETA = 1.2
_REASON = "none of these queries has an answer"


def evaluate(
    gold: Data, predictions: Data, well_formed: bool = False, chosen: Chosen | None = None
) -> Evaluation:
    """With `well_formed`, only queries that have well-formed answers count, against those."""
    check_roles(chosen, ROLES)
    table = read_table(gold, ROLES, chosen, "references")
    column = table.require(WELL_FORMED if well_formed else ANSWERS)
    if well_formed:
        table = table.take([row for row, own in enumerate(table.lists(column)) if own])
        if not len(table):
            raise table.error("no query has a well-formed answer. Score the plain answers.")
    check_lengths(table, [column])
    ids, answers = table.keys(table.require(ID)), table.text_lists(column)
    table.index(ids)
    if empty := answers.count([]):
        message = f"{counted(empty, 'empty list')} of answers read as “{NO_ANSWER}”"
        table = table.noting("empty-answers", message)

    # The official scorer skips a query whose list is empty, so it needs no candidate.
    optional = {query for query, own in zip(ids, answers, strict=True) if not own}
    outputs, notices = {}, list(table.notices)
    for name, data in by_system(predictions, ids=ids).items():
        outputs[name], told = _read_candidates(name, data, ids, optional)
        notices += told
    queries = table.optional_texts(QUERY) or [""] * len(ids)
    texts = ({"query": queries} if any(queries) else {}) | {"answers": answers}
    describe = partial(_features, table, queries, answers)
    systems = _systems(outputs, answers)
    return Evaluation("qna", "query", ids, texts, queries, systems, describe, notices)


def _has_answer(answers: Sequence[str]) -> bool:
    return bool(answers) and NO_ANSWER not in map(str.strip, answers)


def _features(table: Table, queries: Sequence[str], answers: Sequence[Sequence[str]]) -> Features:
    sizes = [len(words(own[0])) if _has_answer(own) else None for own in answers]
    features = {
        "question word": question_words(queries),
        "query length": lengths(queries),
        "answer length": Feature(sizes),
        "answerable": flags(map(_has_answer, answers)),
    }
    return with_own_columns(features, table.others([*map(table.find, ROLES), "passages"]))


def _read_candidates(
    name: str, data: Data, ids: Sequence[str], optional: set[str]
) -> tuple[_Answers, list[Notice]]:
    table = read_table(data, (ID, ANSWERS), name=name)
    column = VALUE if VALUE in table.columns else table.require(ANSWERS)
    check_lengths(table, [column])
    texts = []
    for row, own in enumerate(table.text_lists(column)):
        if _has_answer(own) and len(own) > 1:
            problem = "a candidate has several answers. Give one, and the references first."
            raise table.error(problem, row)
        texts.append(own[0] if _has_answer(own) else NO_ANSWER)
    if misspelt := sum(text != NO_ANSWER and bool(_ABSTAINING.fullmatch(text)) for text in texts):
        table = table.noting(
            "abstains-in-words",
            f"{counted(misspelt, 'answer')} scored as text, since only the exact spelling "
            f"“{NO_ANSWER}” abstains.",
        )
    id_column = table.find(ID)
    excused = optional.difference(table.keys(id_column)) if id_column else set()
    needed = [query for query in ids if query not in excused]
    rows, notices = join(needed, table, id_column, "query")
    found = {q: None if row is None else texts[row] for q, row in zip(needed, rows, strict=True)}
    return [found.get(query, NO_ANSWER) for query in ids], notices


def _systems(outputs: Mapping[str, _Answers], answers: Sequence[Sequence[str]]) -> list[System]:
    answerable = np.array([_has_answer(own) for own in answers])
    corpus = Corpus(
        [[_tokenised(text) for text in own] for own in outputs.values()],
        [[_tokenised(text) for text in own or [""]] for own in answers],
    )
    rouges = _rouge_l(corpus)
    counts = bleu.statistics(corpus, corpus.tokens("none"), _ORDERS) * answerable[:, None]
    systems = []
    for (name, texts), rouge, stats in zip(outputs.items(), rouges, counts, strict=True):
        measures = {
            "rougel": mean_of(
                "ROUGE-L", rouge, counts=answerable, signature=_SIGNATURE, reason=_REASON
            ),
            **{f"bleu{order}": _bleu(stats, order) for order in range(1, _ORDERS + 1)},
            "f1": _answerability(answerable, texts),
        }
        shown = {"answer": [text or "" for text in texts]}
        features = {"abstained": flags(text == NO_ANSWER for text in texts)}
        systems.append(System(name, measures, shown, features.copy))
    return systems


def _tokenised(text: str | None) -> str:
    if text is None or text == NO_ANSWER:
        return ""
    return " ".join(token.strip().lower() for token in english_tokens(text))


def _rouge_l(corpus: Corpus) -> Floats:
    """By system and query. The best precision and the best recall may be of two references."""
    # The official scorer splits at single spaces, so a run of them leaves empty tokens.
    tokens = encode(text.split(" ") for text in corpus.texts)
    common = common_subsequences(corpus, tokens)
    own, theirs = corpus.sides(tokens.lengths)
    precision = np.maximum.reduceat(common / own[:, corpus.owner], corpus.first[:-1], axis=1)
    recall = np.maximum.reduceat(common / theirs, corpus.first[:-1], axis=1)
    return f_score(precision, recall, _ROUGE_BETA)


def _bleu(stats: Floats, order: int) -> Measure:
    """Unsmoothed but for the official scorer's two tiny constants."""

    def finish(pooled: Floats) -> Floats:
        matches, totals = (part[..., :order] for part in bleu.counts(pooled))
        mean = ((matches + 1e-15) / (totals + 1e-9)).prod(axis=-1) ** (1 / order)
        return np.where(pooled[..., 1] > 0, 100 * bleu.brevity_penalty(pooled) * mean, np.nan)

    return Measure(f"BLEU-{order}", stats, finish, _SIGNATURE, reason=_REASON)


def _answerability(answerable: Mask, texts: _Answers) -> Measure:
    """F1 of "has an answer". A missing candidate is wrong either way."""
    missing = [text is None for text in texts]
    answered = np.where(missing, ~answerable, [text != NO_ANSWER for text in texts])

    def finish(totals: Floats) -> Floats:
        hits, wanted, given = np.moveaxis(totals, -1, 0)
        return 100 * f_score(ratio(hits, given, 1), ratio(hits, wanted, 1))

    stats = np.column_stack([answerable & answered, answerable, answered]).astype(float)
    unseen = np.array([[1, 1, 1], [0, 1, 0], [0, 0, 1], [0, 0, 0]], float)
    return Measure("Answerability F1", stats, finish, "positive:answerable", unseen=unseen)
