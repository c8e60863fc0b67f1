"""A query as a card, with its passages if the gold data has them."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import System
from nlpeval.core.explanation import Explanation
from nlpeval.inputs.tables.cells import unpacked
from nlpeval.reporting.examples import carded_systems, output_line, row_score
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.html.passages import answer_sentences, marked_passage
from nlpeval.tasks.qna.explained import explain_qna_answer
from nlpeval.tasks.qna.reading import NO_ANSWER, QnaEvaluation, has_answer

QnaFocus = Focus[QnaEvaluation]


class _Passage(NamedTuple):
    text: str
    is_selected: bool  # As the one that the reference answer came from.


def cards(focus: QnaFocus, rows: Sequence[int]) -> list[Card]:
    return [_card(focus, row) for row in rows]


def _card(focus: QnaFocus, row: int) -> Card:
    dataset = focus.evaluation.dataset
    wanted = dataset.gold[row] if has_answer(dataset.gold[row]) else []
    lines = [Line("gold", marks.styled("gold", " | ".join(wanted)) if wanted else NO_ANSWER)]
    lines += (_answer(focus, system, row) for system in carded_systems(focus))
    passages, answer = (
        _passages(dataset.texts("passages")[row]),
        str(focus.system.outputs["answer"][row]),
    )
    if source := next((each.text for each in passages if each.is_selected), None):
        sentences = answer_sentences(source, gold=wanted, gold_start=0, answer=answer)
        lines += sentences or [Line("", source)]
    listed = "\n\n".join(
        (marks.chips([("matched", "selected")]) + " " if each.is_selected else "")
        + marked_passage(each.text, gold=wanted, gold_start=0, answer=answer)
        for each in passages
    )
    return Card(
        title=dataset.texts("query")[row] or f"Query {dataset.ids[row]}",
        lines=lines,
        folded=[Line(f"passages ({len(passages)})", marks.Markup(listed))] if passages else [],
        work_out=partial(_work_out, focus, row),
    )


def _work_out(focus: QnaFocus, row: int, system: System) -> Explanation | None:
    if not has_answer(wanted := focus.evaluation.dataset.gold[row]):
        return None
    measure, answer = system.measures[focus.metric].all_runs[0], str(system.outputs["answer"][row])
    return explain_qna_answer(focus.metric, measure, row, answer, wanted)


def _answer(focus: QnaFocus, system: System, row: int) -> Line:
    text = str(system.outputs["answer"][row])
    if not text:
        verdict = "wrong: no text"
    elif not has_answer(focus.evaluation.dataset.gold[row]):
        verdict = "right" if text == NO_ANSWER else "wrong: answered the unanswerable"
    elif text == NO_ANSWER:
        verdict = "wrong: abstained"
    else:
        verdict = row_score(focus, system, row)
    return output_line(focus, system, row, text, verdict)


def _passages(cell: object) -> list[_Passage]:
    """From MS MARCO's list of records, Hugging Face's record of lists, or a list of texts."""
    given = unpacked(cell)
    if isinstance(given, dict):
        texts, flags = given.get("passage_text"), given.get("is_selected")
        if not isinstance(texts, list):
            return []
        if not isinstance(flags, list) or len(flags) != len(texts):
            flags = [0] * len(texts)
        return list(map(_passage, texts, flags))
    if not isinstance(given, list):
        return [_passage(given, 0)] if given else []
    records = (each if isinstance(each, dict) else {"passage_text": each} for each in given)
    return [_passage(each.get("passage_text", ""), each.get("is_selected")) for each in records]


def _passage(text: object, is_selected: object) -> _Passage:
    return _Passage(str(text), str(is_selected).lower() in ("1", "true"))
