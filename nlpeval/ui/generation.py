"""What the pages about generated text share, and the tabs that say why two systems differ."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import streamlit as st

from nlpeval.metrics.bleu_explained import break_down
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import parse_spec
from nlpeval.reporting import marks
from nlpeval.reporting.plots import waterfall
from nlpeval.tasks.generation import scoring as generation
from nlpeval.tasks.generation.differences import matched_ngrams, split_bleu_gap, word_accuracy
from nlpeval.tasks.generation.reading import ROLES
from nlpeval.text import pipeline
from nlpeval.ui import data, page, samples
from nlpeval.ui.examples import View
from nlpeval.ui.slices import slice_bars

_SLOTS = (
    data.Slot(
        "candidates",
        "Candidates",
        "A file for each system, a segment a line; or one table that holds the references too.",
        several=True,
    ),
    data.Slot(
        "references",
        "References",
        "A file for each reference, lined up with the candidates.",
        several=True,
        required=False,
    ),
    data.Slot("source", "Source", "The source texts, lined up.", required=False),
)
_LISTED_NGRAMS = 15


def choose_segments(beside: Any = None) -> data.Given:
    return data.choose(
        "score", _SLOTS, {"Sample": samples.TRANSLATION}, ROLES, paste=True, beside=beside
    )


def load(
    given: data.Given, tokenize: str | None = None, lang: str | None = None
) -> generation.Generation:
    files = given.files["candidates"], given.several("references"), given.optional("source")
    return given.cached(
        ("load", tokenize, lang), lambda: generation.load(*files, tokenize, lang, given.columns)
    )


def describe_segment(view: View, row: int) -> Iterator[tuple[str, str]]:
    """The source, the references, and two systems' outputs with their differences marked."""
    texts, systems = view.evaluation.texts, view.evaluation.systems
    if "source" in texts:
        yield "source", texts["source"][row]
    references = texts["references"][row]
    for number, text in enumerate(references, 1):
        yield f"reference {number}" if len(references) > 1 else "reference", text
    pair = [view.baseline, systems[view.rival]][: len(systems)]
    outputs = [system.outputs["candidate"][row] for system in pair]
    for system, own, other in zip(
        pair, outputs, outputs[::-1] if len(pair) > 1 else references, strict=False
    ):
        yield system.name, marks.differences(own, other)


def bleu_gap(corpus: Corpus, view: View) -> None:
    numbers = view.method.baseline, view.rival
    base, other = (view.evaluation.systems[number].name for number in numbers)
    spec = parse_spec(view.metric if view.metric.split(":")[0] == "bleu" else "bleu")
    before, after = (break_down(spec.measure(corpus)[number], spec) for number in numbers)
    if (parts := split_bleu_gap(before, after)) is None:
        page.lead("A BLEU of 0 has no parts to compare.")
    else:
        most = max(parts, key=lambda part: abs(parts[part]))
        page.lead(
            f"{other} differs from {base} by {after.score - before.score:+.2f} BLEU. The largest "
            f"part, {parts[most]:+.2f}, comes from {most}."
        )
        page.chart(waterfall((base, before.score), parts, other, from_zero=False), view.key("gap"))
    order = page.choice("Order", [1, 2, 3, 4], view.key("order"), format_func="{}-grams".format)
    counts = [matched_ngrams(corpus, number, order) for number in numbers]
    for column, name, (own, theirs) in zip(
        st.columns(2), (base, other), (counts, counts[::-1]), strict=True
    ):
        rows = [
            (gram, own[gram], theirs[gram])
            for gram, _ in (own - theirs).most_common(_LISTED_NGRAMS)
        ]
        with column:
            st.html(marks.heading(f"Right more often in {name}"))
            page.table(pd.DataFrame(rows, columns=["n-gram", "here", "in the other"]))


def words(corpus: Corpus, view: View) -> None:
    tagger = pipeline.installed_pipeline(lang := corpus.language())
    by_tag = (
        tagger
        and page.choice("By", ["Frequency", "Part of speech"], view.key("words-by")) != "Frequency"
    )
    kind = "part of speech" if by_tag else "how often the references have the word"
    hint = (
        ""
        if tagger
        else (
            f" For parts of speech, install a trained spaCy pipeline for this language ({lang}); "
            f"for English: {pipeline.INSTALL_HINT}"
        )
    )
    page.note(f"The share of the first reference's words that each system has, by {kind}.{hint}")
    slice_bars(
        view,
        word_accuracy(view.evaluation, tagger if by_tag else None, view.method),
        "Word accuracy",
        "words",
    )
