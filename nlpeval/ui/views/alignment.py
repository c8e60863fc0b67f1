"""How the `meaning` metric links a candidate's words to a reference's."""

from collections.abc import Sequence

from nlpeval.metrics.meaning import align, combine
from nlpeval.reporting.alignment import alignment_chart, links_table
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.controls import pick
from nlpeval.ui.widgets.prose import lead

_MAX_DRAWN_WORDS = 60


def alignment(candidates: Sequence[str], references: Sequence[str], *, lang: str, key: str) -> None:
    """The links and the charges of one of the candidates."""
    text = pick("Candidate", list(dict.fromkeys(candidates)), f"{key}:aligned", width=620)
    by_reference = [align(text, reference, lang) for reference in references]
    closest = max(by_reference, key=lambda each: each.score)
    score = f"{100 * closest.score:.2f}"
    if len(by_reference) > 1:
        combined = 100 * float(combine([each.score for each in by_reference]))
        score = f"{combined:.2f} on all references, and {score} on the closest"
    charges = "".join(f" Less {each.share:.0%} for {each.reason}." for each in closest.charges)
    lead(
        f"meaning is {score}. The links give a precision of {100 * closest.precision:.0f} and a "
        f"recall of {100 * closest.recall:.0f}, together {100 * closest.overlap:.2f}.{charges}"
    )
    if max(len(closest.candidate), len(closest.reference)) <= _MAX_DRAWN_WORDS:
        figures.chart(alignment_chart(closest), f"{key}:alignment")
    if len(links := links_table(closest)):
        figures.table(links)
