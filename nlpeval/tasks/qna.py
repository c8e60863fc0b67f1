"""MS MARCO question answering, by the official scorer's rules."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nlpeval.metrics import bleu
from nlpeval.metrics.corpus import Corpus, encode
from nlpeval.metrics.measure import Measure, f_score, mean_of, ratio
from nlpeval.metrics.rouge import common_subsequences
from nlpeval.readers.columns import Chosen, Role
from nlpeval.readers.load import VALUE, Data, check_roles, read_table
from nlpeval.readers.records import join
from nlpeval.readers.segments import check_lengths
from nlpeval.readers.systems import by_system
from nlpeval.results import Floats, Mask, Notice
from nlpeval.tasks.evaluation import Evaluation, Feature, Features, System
from nlpeval.tasks.features import flags, lengths, question_words, with_own_columns
from nlpeval.text.pipeline import english_tokens
from nlpeval.text.tokens import words
from nlpeval.wording import counted

NO_ANSWER = "No Answer Present."
ID = Role("id", "query_id qid id")
ANSWERS = Role("answers", "answers? predictions?")
QUERY = Role("query", "query question")
WELL_FORMED = Role("well_formed", "well_?formed(_?answers)?")
ROLES = (ID, ANSWERS, QUERY, WELL_FORMED)
_ORDERS = 4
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
    answerable = np.array([bool(own) and NO_ANSWER not in own for own in answers])
    notices = list(table.notices)
    if empty := answers.count([]):
        message = f"{counted(empty, 'empty list')} of answers read as “{NO_ANSWER}”"
        notices.append(Notice("empty-answers", f"{table.name}: {message}"))
    outputs = {
        name: _read(name, data, ids, notices)
        for name, data in by_system(predictions, ids=ids).items()
    }
    measures = _measures(list(outputs.values()), answers, answerable)
    systems = [
        System(name, own, {"answer": [text or "" for text in texts]}, partial(_abstained, texts))
        for (name, texts), own in zip(outputs.items(), measures, strict=True)
    ]
    queries = table.optional_texts(QUERY) or [""] * len(ids)

    def describe() -> Features:
        sizes = [
            len(words(own[0])) if has else None
            for own, has in zip(answers, answerable, strict=True)
        ]
        features = {
            "question word": question_words(queries),
            "query length": lengths(queries),
            "answer length": Feature(sizes),
            "answerable": flags(answerable),
        }
        return with_own_columns(features, table.others([*map(table.find, ROLES), "passages"]))

    texts = ({"query": queries} if any(queries) else {}) | {"answers": answers}
    return Evaluation("qna", "query", ids, texts, queries, systems, describe, notices)


def _abstained(texts: Sequence[str | None]) -> Features:
    return {"abstained": flags(text == NO_ANSWER for text in texts)}


def _read(name: str, data: Data, ids: Sequence[str], notices: list[Notice]) -> list[str | None]:
    table = read_table(data, (ID, ANSWERS), name=name)
    column = VALUE if VALUE in table.columns else table.require(ANSWERS)
    check_lengths(table, [column])
    cells = table.text_lists(column)
    for row, own in enumerate(cells):
        if len(own) > 1 and NO_ANSWER not in own:
            raise table.error(
                "a candidate has several answers. Give one, and the references first.", row
            )
    texts = [NO_ANSWER if not own or NO_ANSWER in own else own[0] for own in cells]
    rows, told = join(ids, table, table.find(ID), "query")
    notices += told
    if near := sum(t != NO_ANSWER and words(t) == words(NO_ANSWER) for t in texts if len(t) < 25):
        message = f"{name}: {counted(near, 'answer')} scored as text, since only the exact spelling “{NO_ANSWER}” abstains."
        notices.append(Notice("abstains-in-words", message))
    return [None if row is None else texts[row] for row in rows]


def _tokenised(text: str | None) -> str:
    text = "" if text in (None, NO_ANSWER) else text
    return " ".join(token.strip().lower() for token in english_tokens(text or ""))


def _measures(
    outputs: Sequence[Sequence[str | None]], answers: Sequence[Sequence[str]], answerable: Mask
) -> list[dict[str, Measure]]:
    corpus = Corpus(
        [[_tokenised(text) for text in own] for own in outputs],
        [[_tokenised(text) for text in own or [""]] for own in answers],
    )
    # The official ROUGE splits at single spaces, so a run of them leaves empty tokens.
    tokens = encode(text.split(" ") for text in corpus.texts)
    common, (own, theirs) = common_subsequences(corpus, tokens), corpus.sides(tokens.lengths)
    precision, recall = (
        np.maximum.reduceat(common / size, corpus.first[:-1], axis=1)
        for size in (own[:, corpus.owner], theirs)
    )
    counts = bleu.statistics(corpus, corpus.tokens("none"), _ORDERS) * answerable[:, None]
    fields = {"signature": "scorer:msmarco|tok:spacy|case:lc", "reason": _REASON}
    return [
        {
            "rougel": mean_of("ROUGE-L", rouge, counts=answerable, **fields),
            **{
                f"bleu{n}": Measure(
                    f"BLEU-{n}", stats, partial(_bleu, order=n), fields["signature"], reason=_REASON
                )
                for n in range(1, _ORDERS + 1)
            },
            "f1": _answerability(
                answerable,
                np.array([t != NO_ANSWER for t in texts]),
                np.array([t is None for t in texts]),
            ),
        }
        for rouge, stats, texts in zip(
            f_score(precision, recall, 1.2), counts, outputs, strict=True
        )
    ]


def _bleu(stats: Floats, order: int) -> Floats:
    """Unsmoothed but for the official scorer's two tiny constants."""
    matches, totals = (part[..., :order] for part in bleu.counts(stats))
    mean = ((matches + 1e-15) / (totals + 1e-9)).prod(axis=-1) ** (1 / order)
    return np.where(stats[..., 1] > 0, 100 * bleu.brevity_penalty(stats) * mean, np.nan)


def _answerability(answerable: Mask, answered: Mask, missing: Mask) -> Measure:
    """F1 of "has an answer". A missing candidate is wrong either way."""
    answered = answered & ~(missing & answerable)

    def finish(totals: Floats) -> Floats:
        hits, wanted, given = np.moveaxis(totals, -1, 0)
        return 100 * f_score(ratio(hits, given, 1), ratio(hits, wanted, 1))

    stats = np.column_stack([answerable & answered, answerable, answered]).astype(float)
    unseen = np.array([[1, 1, 1], [0, 1, 0], [0, 0, 1], [0, 0, 0]], float)
    return Measure("Answerability F1", stats, finish, "positive:answerable", unseen=unseen)
