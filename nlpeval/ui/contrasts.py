"""The failure cases' views: the grid, one case's verdicts, and the experiments under it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from statistics import fmean

import numpy as np
import pandas as pd
import streamlit as st

from nlpeval.core.wording import figure, listed
from nlpeval.metrics.bleu_explained import BleuExplanation, explain_each
from nlpeval.metrics.meaning import align, combine
from nlpeval.metrics.registry import Spec, parse_spec
from nlpeval.reporting import marks
from nlpeval.reporting.alignment import alignment_chart, links_table
from nlpeval.reporting.plots import Cell, heat_map, lines
from nlpeval.studies.stress import experiments
from nlpeval.studies.stress.contrasts import Case, Contrast, Trial, Verdict, verdict
from nlpeval.ui import page

_SHADES = {"passes": 1.0, "ties": -0.45, "fails": -1.0, "undefined": 0.0}
_SHORT = {"passes": "pass", "ties": "tie", "fails": "fail", "undefined": "n/a"}
_MAX_WORDS, _MAX_DRAWN = 200, 60


@lru_cache(maxsize=1024)
def judge(contrast: Contrast, lang: str, metric: str) -> Verdict:
    return Trial([contrast], lang=lang).verdicts(parse_spec(metric))[0]


def grid(cases: Sequence[Case], specs: Sequence[Spec]) -> Case | None:
    """Cases × metrics. Gives the case whose cell was clicked."""
    cells, owners = [], []
    for case in cases:
        for spec in specs:
            own = judge(case.contrast, case.lang, spec.key)
            text = _SHORT[own.outcome] + (
                f"\n{own.margin:+.1f}" if own.outcome in ("passes", "fails") else ""
            )
            cells.append(Cell(case.contrast.phenomenon, spec.title, _SHADES[own.outcome], text))
            owners.append(case)
    return page.clickable(heat_map(cells, middle=0), "cases:grid", owners)


def verdicts(case: Case, specs: Sequence[Spec]) -> None:
    contrast = case.contrast
    page.lead(_bleu_story(contrast))
    names = _names(contrast)
    st.html(
        marks.rows(
            [
                *(("reference", text) for text in contrast.references),
                *zip(names, contrast.candidates, strict=True),
            ]
        )
    )
    found = {spec.title: judge(contrast, case.lang, spec.key) for spec in specs}
    rows = [(title, *own.scores, own.outcome, own.margin) for title, own in found.items()]
    page.table(
        pd.DataFrame(rows, columns=["metric", *names, "verdict", "margin"]), "cases:verdicts"
    )
    for reason in dict.fromkeys(own.reason for own in found.values() if own.reason):
        page.note(f"Undefined: {reason}.")


def _names(contrast: Contrast) -> list[str]:
    sides = (("acceptable", contrast.acceptable), ("wrong", contrast.wrong))
    return [
        f"{side} {n}" if len(own) > 1 else side
        for side, own in sides
        for n in range(1, len(own) + 1)
    ]


def _bleu_story(contrast: Contrast) -> str:
    """BLEU's verdict and, for a pass, the parts of BLEU that it is owed to."""
    found = explain_each(contrast.candidates, contrast.references)

    def judged(score: Callable[[BleuExplanation], float]) -> Verdict:
        return verdict(contrast, np.array([score(own) for own in found]))

    final = judged(lambda own: own.score)
    if final.outcome == "ties":
        return "BLEU ties: it scores a wrong candidate the same as an acceptable one."
    if final.outcome != "passes":
        return (
            "BLEU fails: a wrong candidate beats an acceptable one by "
            f"{figure(-(final.margin or 0))}."
        )
    without = {
        "longer n-grams (BLEU-1 {})": judged(lambda own: own.orders[0].cumulative),
        "the brevity penalty (without it, BLEU {})": judged(lambda own: own.geometric_mean),
    }
    if judged(lambda own: own.steps["Clipping"]).outcome == "passes":
        without["clipping (unclipped word precision {})"] = judged(
            lambda own: own.steps["Word precision"]
        )
    owed = [part.format(own.outcome) for part, own in without.items() if own.outcome != "passes"]
    return f"BLEU passes by {figure(final.margin)}{f', thanks to {listed(owed)}' * bool(owed)}."


def alignment(candidates: Sequence[str], references: Sequence[str], lang: str, key: str) -> None:
    """The `meaning` metric's links and charges for one of the candidates."""
    text = page.pick("Candidate", list(dict.fromkeys(candidates)), f"{key}:aligned", width=620)
    each = [align(text, reference, lang) for reference in references]
    found = max(each, key=lambda own: own.score)
    score = f"meaning is {100 * found.score:.2f}"
    if len(each) > 1:
        combined = 100 * float(combine([own.score for own in each]))
        score = (
            f"meaning is {combined:.2f} on all references, and {100 * found.score:.2f} on the "
            "closest"
        )
    charges = "".join(f" Less {own.share:.0%} for {own.reason}." for own in found.charges)
    page.lead(
        f"{score}. The links give a precision of {100 * found.precision:.0f} and a recall of "
        f"{100 * found.recall:.0f}, together {100 * found.overlap:.2f}.{charges}"
    )
    if max(len(found.candidate), len(found.reference)) <= _MAX_DRAWN:
        page.chart(alignment_chart(found), f"{key}:alignment")
    if len(table := links_table(found)):
        page.table(table)


def _shuffle(case: Case) -> None:
    left, right = st.columns([3, 2])
    sentence = left.text_input(
        "Your sentence",
        "The old lighthouse keeper rowed across the bay to fetch fresh bread for his guests",
        key="shuffle:text",
        max_chars=1000,
        **page.KEPT,
    )
    share = right.select_slider(
        "Words moved (%)", experiments.SHUFFLE_STEPS, 50, key="shuffle:share", **page.KEPT
    )
    if not sentence.split():
        return page.note("Type a sentence to shuffle.")
    found = _shuffles(sentence)
    _one(found[share][0])
    curves = {
        f"{n + 1}-grams": [
            fmean(own.orders[n].precision or 0 for own in step) for step in found.values()
        ]
        for n in range(4)
    }
    return page.chart(
        lines(list(found), curves, "words moved (%)", "precision, mean of 20 shuffles", share),
        "shuffle",
    )


_shuffles = lru_cache(maxsize=32)(experiments.shuffles)


def _one(own: BleuExplanation) -> None:
    st.html(marks.rows([("candidate", " ".join(own.candidate)), ("BLEU", own.summary)]))


def _repeat(case: Case) -> None:
    references = case.contrast.references
    with page.toolbar():
        options = list(dict.fromkeys(references[0].split()))
        word = page.pick("Word", options, "repeat:word", case.contrast.wrong[0].split()[0])
        count = st.slider("Repeats", 1, 12, 6, key="repeat:count", **page.KEPT)
    found = experiments.repeats(word, references, 12)
    _one(found[count - 1])
    curves = {
        "word precision without clipping": [own.steps["Word precision"] for own in found],
        "with clipping": [own.steps["Clipping"] for own in found],
        "BLEU": [own.score for own in found],
    }
    page.chart(lines(range(1, 13), curves, "repeats", "score", count), "repeat")


def _shorten(case: Case) -> None:
    first, *others = case.contrast.references
    found = experiments.fragments([" ".join(first.split()[:_MAX_WORDS]), *others])
    size = st.select_slider(
        "Words kept",
        range(1, max(len(found), 2) + 1),
        min(4, len(found)),
        key="shorten:size",
        **page.KEPT,
    )
    _one(found[min(size, len(found)) - 1])
    curves = {
        "without the brevity penalty": [own.geometric_mean for own in found],
        "BLEU": [own.score for own in found],
    }
    page.chart(
        lines(range(1, len(found) + 1), curves, "words of the reference kept", "score", size),
        "shorten",
    )


def _references(case: Case, specs: Sequence[Spec]) -> None:
    more = case.more_references
    added = st.select_slider(
        "References added", range(len(more) + 1), len(more), key="references:added", **page.KEPT
    )
    wider = replace(case.contrast, references=case.contrast.references + more[:added])
    verdicts(replace(case, contrast=wider), specs)


def experiment(case: Case, specs: Sequence[Spec]) -> None:
    controls: dict[str, Callable[[Case], None]] = {
        "shuffle": _shuffle,
        "repeat": _repeat,
        "shorten": _shorten,
        "references": partial(_references, specs=specs),
    }
    controls[case.control](case)
