"""A change as a card: the good text, the changed one, and the rewording that it must outweigh."""

from collections.abc import Sequence
from functools import partial

from nlpeval.metrics.explaining import explain_segment
from nlpeval.metrics.registry import Spec
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line, Output
from nlpeval.studies.stress.contrasts import TIE, ContrastSet
from nlpeval.studies.stress.perturbations import HARMLESS
from nlpeval.studies.stress.sensitivity import costs
from nlpeval.utils.wording import figure, listed

_GOOD, _CHANGED, _REWORDED = "good", "changed", "reworded"


def contrast_card(
    contrast_set: ContrastSet, row: int, specs: Sequence[Spec], in_view: Spec
) -> Card:
    """Its rewording is the one that costs most under the metric in view."""
    contrast = contrast_set.contrasts[row]
    good, changed = contrast.acceptable[0], contrast.wrong[0]
    rewording = costs(contrast_set, in_view).rewording.get(row)

    def is_blind(spec: Spec) -> bool:
        of_spec = costs(contrast_set, spec)
        return bool((of_spec.of_change if rewording is None else of_spec.excess)[row] <= TIE)

    def cost_line(of_row: int, aside: str = "") -> Line:
        margins = {spec.title: contrast_set.verdicts(spec)[of_row].margin for spec in specs}
        figures = (f"{title} {figure(margin, 1)}" for title, margin in margins.items())
        return Line("cost", " · ".join(figures), aside=aside)

    blind = [spec.title for spec in specs if is_blind(spec)]
    verdict = "not penalised" if rewording is None else "missed"
    lines = [
        *(Line("reference", text) for text in contrast.references if text != good),
        Line(_GOOD, marks.differences(good, changed), shade=0),
        Line(_CHANGED, marks.differences(changed, good), aside=contrast.phenomenon, shade=1),
        cost_line(row, aside=f"{verdict} by {listed(blind, 20)}" if blind else ""),
    ]
    if rewording is not None:
        reworded = marks.differences(contrast_set.contrasts[rewording].wrong[0], good)
        lines += [Line(_REWORDED, reworded, aside=HARMLESS, shade=2), cost_line(rewording)]
    return Card(lines=lines)


def contrast_outputs(contrast_set: ContrastSet, row: int, spec: Spec) -> list[Output]:
    """The texts of that card, in its colours."""
    segments = dict(zip((_GOOD, _CHANGED), contrast_set.segments[row], strict=True))
    if (rewording := costs(contrast_set, spec).rewording.get(row)) is not None:
        segments[_REWORDED] = contrast_set.segments[rewording][-1]
    return [
        Output(label, shade, partial(explain_segment, spec, contrast_set.corpus, 0, segment))
        for shade, (label, segment) in enumerate(segments.items())
    ]
