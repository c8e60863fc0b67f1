"""The card that shows one page: its gold phrases, and which of them each system found."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.metrics.common.explanation import Explanation, MarkedText, Marking
from nlpeval.metrics.common.formula import Calculation
from nlpeval.metrics.common.overlap import F1, SHARED_KEY, marked_pair
from nlpeval.reporting.examples import carded_systems, output_line, text_lines, with_score
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.html.marks import chips
from nlpeval.tasks.keyphrases.errors import near_matches
from nlpeval.tasks.keyphrases.scoring import METRICS
from nlpeval.utils.wording import counted


def card(focus: Focus[Evaluation], row: int) -> Card:
    """Return a page's card. A gold phrase is marked as missed if no system shown predicts it."""
    evaluation, address = focus.evaluation, focus.evaluation.ids[row]
    wanted = cast(Sequence[str], evaluation.texts["gold phrases"][row])
    lines, predicted = [], set[str]()
    for system in carded_systems(focus):
        given = cast(Sequence[str], system.outputs["phrases"][row])
        predicted.update(given)
        near = near_matches(given, wanted)
        styles = dict.fromkeys(wanted, "matched") | dict.fromkeys(near, "clipped")
        marked = chips((styles.get(each, "unmatched"), each) for each in given)
        verdict = f"finds {len(set(given) & set(wanted))} of {len(wanted)}"
        verdict += f", and {len(near)} more in another form" if near else ""
        aside = with_score(verdict, focus, system, row)
        lines.append(output_line(focus, system, row, marked, aside))
    gold = chips(("matched" if phrase in predicted else "missed", phrase) for phrase in wanted)
    return Card(
        title=f"Page {address}" if address.isdecimal() else address,
        lines=[Line("gold", gold), *lines],
        folded=text_lines(evaluation.long_texts, row),
        work_out=partial(_explain, focus.metric, row, wanted),
    )


def _explain(metric: str, row: int, wanted: Sequence[str], system: System) -> Explanation:
    name, k = METRICS[metric]
    given = cast(Sequence[str], system.outputs["phrases"][row])[:k]
    hits = len(set(given) & set(wanted))
    calculation = Calculation(hits=hits, k=k, gold=len(wanted))
    if name != "Recall":
        calculation.add("precision", "hits / k", "divided by k, even if there are fewer phrases")
    if name != "Precision":
        calculation.add("recall", "hits / gold")
    calculation.add("score", F1 if name == "F1" else f"100 * {name.lower()}")
    top, gold = marked_pair(given, wanted)
    texts = [MarkedText(f"First {k}", top), MarkedText("Gold", gold)]
    marking = Marking("Phrases", texts, SHARED_KEY)
    cause = f"It finds {hits} of {counted(len(wanted), 'gold phrase')}. Only exact matches count."
    measure = system.measures[metric].all_runs[0].take(np.array([row]))
    return Explanation.of(measure, cause, calculation.steps, [marking])
