"""The pieces of HTML that the BLEU lab shows: marked n-grams, score bars and a score's parts."""

from collections.abc import Sequence

from markupsafe import Markup

from nlpeval.metrics.bleu.explanation import BleuBreakdown, BleuExplanation
from nlpeval.metrics.common.explanation import Token
from nlpeval.reporting.charts.style import colour
from nlpeval.reporting.html.explanation import steps_html, tokens_html
from nlpeval.reporting.html.marks import Tile, rows, tiles
from nlpeval.reporting.tables import MetricColumn

_MANY_WORDS = 30  # With more words than this, the type is smaller so that they fit on a projector.


def marked_ngrams(
    bleu: BleuExplanation,
    order: int,
    *,
    name: str = "Candidate",
    reference_numbers: Sequence[int] = (),
) -> Markup:
    """Draw the n-grams of one length in the candidate and the references, with a colour key."""
    marking = bleu.marking(order, reference_numbers)
    candidate, *references = marking.texts
    texts = [(name, candidate.tokens), *((text.label, text.tokens) for text in references)]
    texts.append(("Key", [Token(meaning, mark) for mark, meaning in marking.key.items()]))
    return rows((label, tokens_html(tokens, marking.key)) for label, tokens in texts)


def formula(bleu: BleuBreakdown) -> Markup:
    """Draw BLEU's formula with this score's numbers."""
    return steps_html(bleu.calculation.steps, digits=2)


def _marked_words(bleu: BleuExplanation) -> Markup:
    marking = bleu.marking(1, name_references=False)
    return tokens_html(marking.texts[0].tokens, marking.key) if bleu.candidate else Markup()


def _score_bar(score: float, shade: int, aside: str = "") -> Markup:
    """Draw a score from 0 to 100 above a bar of that length. `shade` is the colour's index."""
    return Markup(
        '<div class="nl-readout" style="--shade:{0};--score:{1:.0f}%">'
        "<b>{1:.2f}</b><small>{2}</small></div>"
    ).format(colour(shade), score, aside)


def _bar_with_counts(bleu: BleuBreakdown, shade: int) -> Markup:
    matched = " · ".join(f"{order.matches}/{order.total}" for order in bleu.orders)
    return _score_bar(bleu.score, shade, f"{matched} · BP {bleu.brevity_penalty:.2f}")


def readout(bleu: BleuExplanation, shade: int, *, with_words: bool) -> Markup:
    """Draw a candidate's BLEU score, to be shown next to the box where the candidate is typed.

    On a phone, the match counts are shown too, and with `with_words` the highlighted words.
    """
    words = Markup('<div class="nl-words" dir="auto">{}</div>')
    return _bar_with_counts(bleu, shade) + (words.format(_marked_words(bleu)) if with_words else "")


def parts(bleu: BleuBreakdown) -> Markup:
    """Draw a tile for the precision of each n-gram order, and one for the brevity penalty."""
    items = []
    for order in bleu.orders:
        precision = "none" if order.precision is None else f"{order.precision:.1f}%"
        items.append(Tile(f"{order.n}-grams", precision, f"{order.matches:,} / {order.total:,}"))
    lengths = f"{bleu.candidate_length:,} / {bleu.reference_length:,} tokens"
    items.append(Tile("Brevity penalty", f"{bleu.brevity_penalty:.4f}", lengths))
    return Markup('<div class="nl-parts">{}</div>').format(tiles(items))


def ranking(candidates: Sequence[str], scores: Sequence[float]) -> Markup:
    """Draw the candidates with their ranks and scores, best first. Equal scores share a rank."""
    ranks = MetricColumn("BLEU", scores, sign=1).ranks().astype(int).tolist()
    line = Markup('<b>{}</b><span dir="auto">{}</span>{}')
    best_first = sorted(range(len(ranks)), key=ranks.__getitem__)
    lines = (line.format(ranks[i], candidates[i], _score_bar(scores[i], i)) for i in best_first)
    return Markup('<div class="nl-standings">{}</div>').format(Markup().join(lines))


def judged(references: Sequence[str], scores: Sequence[BleuExplanation], acceptable: int) -> Markup:
    """Draw an example on which BLEU fails: its references, and its candidates with their scores.

    The first `acceptable` candidates are labelled as acceptable, and the rest as wrong.
    """
    line = Markup('<small>{}</small><span dir="auto">{}</span>{}')
    lines = [line.format("Reference", text, Markup("<span></span>")) for text in references]
    for index, bleu in enumerate(scores):
        label, shade = ("Acceptable", 0) if index < acceptable else ("Wrong", 1)
        lines.append(line.format(label, _marked_words(bleu), _bar_with_counts(bleu, shade)))
    size = " nl-dense" if sum(bleu.candidate_length for bleu in scores) > _MANY_WORDS else ""
    return Markup('<div class="nl-standings nl-judged{}">{}</div>').format(
        size, Markup().join(lines)
    )
