"""Explain one candidate's score under any metric, using the explanation in the registry."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nlpeval.core.measure import Measure
from nlpeval.core.notices import InputError, merge_notices
from nlpeval.metrics.answers.explanation import explain_output
from nlpeval.metrics.answers.free_form import FREE_FORM_METRICS, Problem
from nlpeval.metrics.bleu.explanation import (
    BleuExplanation,
    break_down_sentence,
    counted_tokens,
    explain_bleu,
)
from nlpeval.metrics.common.explanation import EvidenceTable, Explanation
from nlpeval.metrics.common.segment import Segment
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.options import check_sentences, sentence_corpus
from nlpeval.metrics.registry import METRICS, Spec, metric_name, parse_spec
from nlpeval.metrics.tokenizer_checks import check_script
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import quoted

SENTENCE_BLEU = "bleu:effective=true"  # The settings that sacrebleu uses for one sentence.


def explained_metrics() -> list[str]:
    """Return the names of all the metrics that can explain a single text."""
    return [*METRICS, *FREE_FORM_METRICS]


def explain_text(
    candidate: str,
    references: Sequence[str],
    metric: str,
    *,
    source: str | None = None,
    others: Sequence[str] | None = None,
    tokenize: str | None = None,
    lang: str | None = None,
) -> Explanation:
    """Check the arguments of `nlpeval.explain`, and explain the candidate's score.

    Under `exact` and `f1`, a blank reference means that the question has no answer.
    """
    check_sentences([candidate, *references, *(others or ()), "" if source is None else source])
    _check_name(metric)
    if (name := metric_name(metric)) in FREE_FORM_METRICS and references:
        return explain_output(name, candidate, Problem(references), version_2=True)
    corpus = sentence_corpus([candidate], references, tokenize=tokenize, lang=lang)
    spec = parse_spec(metric)
    if source is not None:
        corpus = replace(corpus, sources=[source])
    numbers = [number for number, text in enumerate(references, 1) if text.strip()]
    return explain_sentence(spec, corpus, 0, numbers, others)


def _check_name(metric: object) -> None:
    names = ", ".join(explained_metrics())
    if not isinstance(metric, str):
        raise InputError(f"Give the name of a single metric. Use one of: {names}.")
    if (name := metric_name(metric)) not in explained_metrics():
        raise InputError(f"There is no metric {quoted(name)} to explain. Use one of: {names}.")
    if name in FREE_FORM_METRICS and ":" in metric:
        raise InputError(f"{name} has no settings. Give only its name.")


def explain_sentence(
    spec: Spec,
    corpus: Corpus,
    system: int,
    reference_numbers: Sequence[int] = (),
    others: Sequence[str] | None = None,
) -> Explanation:
    """Explain one system's score on a corpus that has only one segment.

    The explanation includes a notice if the tokenizer does not suit the text's writing system.
    """
    widened = with_other_references(spec, corpus, others)
    explanation = explain_segment(spec, widened, system, 0, reference_numbers)
    notices = merge_notices([*explanation.notices, *check_script(corpus, [spec])])
    return replace(explanation, notices=notices)


def explain_segment(
    spec: Spec, corpus: Corpus, system: int, row: int, reference_numbers: Sequence[int] = ()
) -> Explanation:
    """Explain the score that one system's candidate got in this row of the corpus."""
    measure = row_measure(spec, corpus, system, row)
    if spec.metric.explain is None:
        return _minimal_explanation(
            measure, f"No step-by-step explanation is available. {spec.metric.summary}"
        )
    segment = Segment(
        settings=spec.for_one_text.keywords,
        corpus=spec.normalised(corpus),
        system=system,
        row=row,
        measure=measure,
        reference_numbers=reference_numbers or range(1, len(corpus.references[row]) + 1),
    )
    return spec.metric.explain(segment)


def row_measure(spec: Spec, corpus: Corpus, system: int, row: int = 0) -> Measure:
    """Return a measure whose value is the score of one system's candidate in this row."""
    measure = spec.for_one_text.measure(corpus)[system].take(np.array([row]))
    if measure.finish_row and not spec.metric.for_one_text:
        measure = replace(measure, finish=measure.finish_row)
    return measure.with_display(title=spec.title)


def _minimal_explanation(measure: Measure, cause: str) -> Explanation:
    """Build a minimal explanation, with the score and the parts that the measure reports."""
    parts = measure.display.details(measure.totals()).items()
    rows = [(name, part if isinstance(part, float) else str(part)) for name, part in parts]
    return Explanation.of(
        measure, cause, evidence=[EvidenceTable("Parts", ["part", "value"], rows)]
    )


def with_other_references(
    spec: Spec, sentence: Corpus, others: Sequence[str] | None = None
) -> Corpus:
    """Add more segments to a one-segment corpus, if the metric needs them for its weights.

    CIDEr-D needs them, because it weighs n-grams by how rare they are in the corpus. `others` gives
    the added segments' references, in place of the metric's default ones.
    """
    if not spec.metric.other_references:
        return sentence
    texts = tuple(spec.metric.other_references if others is None else filter(str.strip, others))

    def widened() -> Corpus:
        return replace(
            sentence,
            candidates=[[*candidates, *[""] * len(texts)] for candidates in sentence.candidates],
            references=[*sentence.references, *([text] for text in texts)],
            sources=sentence.sources and [*sentence.sources, *[""] * len(texts)],
            tokenize=sentence.tokenizer(),  # Do not let the added texts change the tokenizer.
            cache=Cache(),
        )

    return sentence.cache.get(("among others", texts), widened)


def bleu_spec_for(spec: Spec | None) -> Spec:
    """Return the given metric if it is a form of BLEU, and otherwise plain BLEU."""
    return spec if spec and spec.metric.explain is explain_bleu else parse_spec("bleu")


def explain_bleu_candidates(corpus: Corpus, spec: Spec) -> list[BleuExplanation]:
    """Break down the BLEU score of each system's candidate, in a corpus of one segment."""
    texts = counted_tokens(spec.normalised(corpus), spec.settings).strings()
    references, candidates = texts[: corpus.first[-1]], texts[corpus.first[-1] :]
    return [
        break_down_sentence(measure, spec.settings, [candidate, *references])
        for measure, candidate in zip(spec.measure(corpus), candidates, strict=True)
    ]


def sentence_bleu(candidates: Sequence[str], references: Sequence[str]) -> list[BleuExplanation]:
    """Score each candidate against the same references, with sacrebleu's sentence BLEU."""
    corpus = Corpus([[text] for text in candidates], [references])
    return explain_bleu_candidates(corpus, parse_spec(SENTENCE_BLEU))
