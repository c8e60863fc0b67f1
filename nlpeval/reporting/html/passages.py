"""Reading-comprehension passages, with the gold and predicted answers highlighted."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from markupsafe import Markup

from nlpeval.metrics.answers.matching import find_answer, locate_in_passage
from nlpeval.reporting.html.cards import Line
from nlpeval.reporting.html.marks import highlighted
from nlpeval.text.tokens import Span, sentence_starts

_Spans = dict[str, list[Span]]  # The keys are the styles "gold" and "predicted".


def marked_passage(context: str, *, gold: Sequence[str], gold_start: int, answer: str) -> Markup:
    """Return the passage with the gold answers and the predicted answer highlighted.

    If an answer occurs several times, the occurrence nearest to offset `gold_start` is used.
    """
    return highlighted(context, _find_answers(context, gold, gold_start, answer))


def answer_sentences(
    context: str, *, gold: Sequence[str], gold_start: int, answer: str
) -> list[Line]:
    """Return the passage's sentences that contain a gold or predicted answer, as a card's line.

    The list holds that one line, or is empty if no answer occurs in the passage.
    """
    spans = _find_answers(context, gold, gold_start, answer)
    marked = [*spans["gold"][:1], *spans["predicted"]]  # Further gold answers may be far away.

    def is_marked(sentence: Span) -> bool:
        return any(start < sentence[1] and sentence[0] < end for start, end in marked)

    sentences = pairwise([*sentence_starts(context), len(context)])
    runs = [list(run) for has_marks, run in groupby(sentences, is_marked) if has_marks]
    parts = [_excerpt(context, spans, run[0][0], run[-1][1]) for run in runs]
    return [Line("", Markup(" … ").join(parts))] if parts else []


def passage_label(system: str, answer: str) -> str:
    """Return the label of a collapsed passage, which says whose answer is underlined."""
    return f"passage, with the answer of {system} underlined" if answer else "passage"


def marked_answer(output: str, gold: Sequence[str]) -> Markup:
    """Return an output as HTML, highlighting the gold answer if the output contains it."""
    return highlighted(output, {"gold": filter(None, [find_answer(output, gold)])})


def _find_answers(context: str, gold: Sequence[str], gold_start: int, answer: str) -> _Spans:
    predicted = locate_in_passage(context, [answer], gold_start)
    return {"gold": locate_in_passage(context, gold, gold_start), "predicted": predicted}


def _excerpt(context: str, spans: _Spans, low: int, high: int) -> Markup:
    """Return `context[low:high]` with the spans that fall inside it highlighted."""
    text = context[low:high].rstrip()

    def within(offset: int) -> int:
        return min(max(offset - low, 0), len(text))

    shifted = {
        style: [(within(start), within(end)) for start, end in of_style]
        for style, of_style in spans.items()
    }
    return highlighted(text, shifted)
