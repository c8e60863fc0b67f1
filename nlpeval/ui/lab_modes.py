"""The BLEU lab's two modes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from nlpeval.analysis.estimates import Method
from nlpeval.core.memo import Memo
from nlpeval.metrics.accidents import accidents
from nlpeval.metrics.bleu_explained import break_down, explain
from nlpeval.metrics.registry import Spec, parse_spec, spell
from nlpeval.reporting import marks
from nlpeval.reporting.scores import Scores
from nlpeval.reporting.tables import flat
from nlpeval.tasks.generation.scoring import Generation, make_corpus, sentence_corpus
from nlpeval.ui import generation, lab, lab_state, page
from nlpeval.ui.examples import listing
from nlpeval.ui.lab_state import CANDIDATE, MAX_TEXTS, REFERENCE

_OTHER_NUMBERS = "Why does my number differ?"


def _boxes(kind: str, label: str) -> list[Any]:
    """A row for each text. Gives the place beside each box where its score goes."""
    current, places = lab_state.texts(kind), []
    for number in range(len(current)):
        name = f"{label} {number + 1}"
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(marks.tag(name, number if kind == CANDIDATE else None), width=105)
            st.text_input(
                name,
                key=f"lab:{kind}:{number}",
                live=True,
                label_visibility="collapsed",
                **page.KEPT,
            )
            places.append(st.container(width=290) if kind == CANDIDATE else None)
            st.button(
                ":material/close:",
                f"lab:remove:{kind}:{number}",
                help=f"Remove {name.lower()}",
                type="tertiary",
                disabled=len(current) == 1,
                on_click=partial(_change, kind, lambda own, at=number: own[:at] + own[at + 1 :]),
            )
    return places


def _change(kind: str, change: Callable[..., list[str]]) -> None:
    lab_state.set_texts(kind, change(lab_state.texts(kind)))


def sentences(bar: Any) -> None:
    with bar:
        spec = lab_state.settings(lab_state.SENTENCES)
        for kind, label in ((REFERENCE, "Reference"), (CANDIDATE, "Candidate")):
            full = len(lab_state.texts(kind)) >= MAX_TEXTS
            st.button(
                label,
                f"lab:add:{kind}",
                icon=":material/add:",
                disabled=full,
                on_click=_change,
                args=(kind, lambda own: [*own, ""]),
            )
    with st.container(border=True, gap="xsmall"):
        _boxes(REFERENCE, "Reference")
        places = _boxes(CANDIDATE, "Candidate")
        linked = lab_state.write_address(spec)
        page.note(
            "To share this example, copy the page's address."
            if linked
            else "This example is too long to go in a link."
        )
    references, candidates = lab_state.texts(REFERENCE), lab_state.texts(CANDIDATE)
    recent: Memo = st.session_state.setdefault("lab:corpus", Memo(1))
    corpus = recent(
        (*references, None, *candidates), lambda: sentence_corpus(candidates, references)
    )
    found = explain(corpus, spec)
    for number, (place, own) in enumerate(zip(places, found, strict=True)):
        place.html(marks.bleu_readout(own, number))
    names = [f"Candidate {number + 1}" for number in range(len(found))]
    page.notices([*accidents(corpus, names), *spec.measure(corpus)[0].notices])

    def chosen() -> int:
        return page.choice(
            "Candidate", range(len(found)), "lab:candidate", format_func=names.__getitem__
        )

    def why() -> None:
        own = found[chosen()]
        page.lead(own.summary)
        lab.marked_text(own, "lab")
        lab.breakdown(own, "lab")

    def others() -> None:
        number = chosen()
        lab.other_numbers(corpus, spec, number, found[number])

    page.tabs(
        "lab:tabs",
        {
            "Why this score": why,
            "Build it up": partial(lab.build_up, candidates, found),
            _OTHER_NUMBERS: others,
        },
    )


def corpus(bar: Any) -> None:
    with bar:
        spec = lab_state.settings(lab_state.CORPUS)
    given = generation.choose_segments(bar)
    loaded = generation.load(given)
    evaluation = given.cached(spec.key, lambda: loaded.evaluate(spec.key))
    names = list(loaded.segments.systems)
    with page.toolbar():
        system = names.index(page.pick("System", names, given.key("lab:system")))
        page.report_button(Scores(evaluation, Method()))
    parts = break_down(evaluation.measures()[system], spec)
    page.lead(parts.summary)
    st.html(
        marks.cards(
            [
                marks.Card("BLEU", f"{parts.score:.2f}", f"{len(evaluation):,} segments", system),
                *(
                    marks.Card(
                        f"{o.n}-grams", f"{o.precision or 0:.1f}%", f"{o.matches:,} / {o.total:,}"
                    )
                    for o in parts.orders
                ),
                marks.Card(
                    "Brevity penalty",
                    f"{parts.brevity_penalty:.4f}",
                    f"{parts.candidate_length:,} / {parts.reference_length:,}",
                ),
            ]
        )
    )
    page.notices(evaluation.all_notices())
    views = {
        "Why this score": partial(lab.breakdown, parts, "lab:corpus"),
        "Segments": partial(_segments, loaded, spec, system, given.key("lab:segments")),
        _OTHER_NUMBERS: partial(lab.other_numbers, loaded.corpus, spec, system, parts),
    }
    page.tabs("lab:corpus:tabs", views)


def _segments(loaded: Generation, spec: Spec, system: int, key: str) -> None:
    candidates, references = loaded.corpus.candidates[system], loaded.corpus.references
    scores = spec.measure(loaded.corpus)[system].each()
    frame = pd.DataFrame(
        {
            "segment": range(1, len(scores) + 1),
            "BLEU": scores,
            "candidate": candidates,
            "references": list(map(flat, references)),
        }
    )
    row = listing(
        frame,
        "Sentence BLEU, with effective order; click a heading to sort",
        key,
        "segment",
        limit=len(frame),
    )
    if row is not None:
        # The corpus's tokenizer holds for the segment too, whatever its own script.
        settings = spec.settings | {
            "effective": True,
            "tokenize": loaded.corpus.tokenizer(spec.settings["tokenize"]),
        }
        [own] = explain(
            make_corpus([[candidates[row]]], [references[row]]), parse_spec(spell("bleu", settings))
        )
        page.lead(own.summary)
        lab.marked_text(own, key)
        st.button(
            "Open in the sentence view",
            on_click=lab_state.open_in_lab,
            args=(references[row], [candidates[row]], settings),
        )
