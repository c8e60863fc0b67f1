"""Reading-comprehension passages, with the gold and predicted answers highlighted."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from markupsafe import Markup

from nlpeval.reporting.html.cards import Line
from nlpeval.reporting.html.marks import Span, highlighted
from nlpeval.text.tokens import sentence_starts

_Spans = dict[str, list[Span]]  # The keys are the styles "gold" and "predicted".


def marked_passage(context: str, *, gold: Sequence[str], gold_start: int, answer: str) -> Markup:
    """Return the passage with the gold answers and the predicted answer highlighted.

    If an answer occurs several times, the occurrence nearest to offset `gold_start` is used.
    """
    return highlighted(context, _find_answers(context, gold, gold_start, answer))


def answer_sentences(
    context: str, *, gold: Sequence[str], gold_start: int, answer: str
) -> list[Line]:
    """Return one line with only the sentences that contain an answer, or no line if none does."""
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


def _find_answers(context: str, gold: Sequence[str], gold_start: int, answer: str) -> _Spans:
    """Locate the answers, ignoring spaces and case, which predictions often change."""
    letters = _letters(context)
    offsets = [offset for offset, letter in enumerate(context) if not letter.isspace()]
    if len(offsets) != len(letters):  # Case folding turned one letter into two, as “ß” into “ss”.
        offsets = [offset for offset in offsets for _ in context[offset].casefold()]

    def nearest(text: str) -> list[Span]:
        wanted, spans = _letters(text), []
        start = letters.find(wanted) if wanted else -1
        while start >= 0:
            spans.append((offsets[start], offsets[start + len(wanted) - 1] + 1))
            start = letters.find(wanted, start + len(wanted))
        return sorted(spans, key=lambda span: abs(span[0] - gold_start))[:1]

    return {"gold": [span for text in gold for span in nearest(text)], "predicted": nearest(answer)}


def _letters(text: str) -> str:
    return "".join(text.casefold().split())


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
