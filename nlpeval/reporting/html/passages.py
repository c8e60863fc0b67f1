"""A passage with the answers marked in it: whole, or only the sentences that have them."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from nlpeval.reporting.html.cards import Line
from nlpeval.reporting.html.marks import Markup, Span, highlighted
from nlpeval.text.tokens import sentence_starts

_Spans = dict[str, list[Span]]  # By the kind of mark.


def marked_passage(context: str, *, gold: Sequence[str], gold_start: int, answer: str) -> Markup:
    """A text that stands there several times is marked where it is nearest to `gold_start`."""
    return highlighted(context, _spans(context, gold, gold_start, answer))


def answer_sentences(
    context: str, *, gold: Sequence[str], gold_start: int, answer: str
) -> list[Line]:
    """The marked sentences of `marked_passage` as one line, if there are any."""
    spans = _spans(context, gold, gold_start, answer)
    marked = [*spans["gold"][:1], *spans["predicted"]]  # Other gold answers may be far off.

    def is_marked(sentence: Span) -> bool:
        return any(start < sentence[1] and sentence[0] < end for start, end in marked)

    sentences = pairwise([*sentence_starts(context), len(context)])
    runs = [list(run) for has_marks, run in groupby(sentences, is_marked) if has_marks]
    parts = [_part(context, spans, run[0][0], run[-1][1]) for run in runs]
    return [Line("", Markup(" … ".join(parts)))] if parts else []


def passage_label(system: str, answer: str) -> str:
    return f"passage, with the answer of {system} underlined" if answer else "passage"


def _spans(context: str, gold: Sequence[str], gold_start: int, answer: str) -> _Spans:
    """Predictions are often tokenised or lower-cased, so spaces and case are left free."""
    letters = _letters(context)
    places = [place for place, letter in enumerate(context) if not letter.isspace()]
    if len(places) != len(letters):  # As when “ß” has become “ss”.
        places = [place for place in places for _ in context[place].casefold()]

    def nearest(text: str) -> list[Span]:
        wanted, spans = _letters(text), []
        start = letters.find(wanted) if wanted else -1
        while start >= 0:
            spans.append((places[start], places[start + len(wanted) - 1] + 1))
            start = letters.find(wanted, start + len(wanted))
        return sorted(spans, key=lambda span: abs(span[0] - gold_start))[:1]

    return {"gold": [span for text in gold for span in nearest(text)], "predicted": nearest(answer)}


def _letters(text: str) -> str:
    return "".join(text.casefold().split())


def _part(context: str, spans: _Spans, low: int, high: int) -> Markup:
    text = context[low:high].rstrip()

    def within(offset: int) -> int:
        return min(max(offset - low, 0), len(text))

    shifted = {
        kind: [(within(start), within(end)) for start, end in of_kind]
        for kind, of_kind in spans.items()
    }
    return highlighted(text, shifted)
