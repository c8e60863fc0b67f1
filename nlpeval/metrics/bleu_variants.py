"""Score the same text under other versions of BLEU, to show why reported numbers can differ."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

import numpy as np

from nlpeval.core.notices import InputError
from nlpeval.metrics.bleu import score as bleu
from nlpeval.metrics.bleu.explanation import break_down, counted_tokens
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import Spec, parse_spec, spell
from nlpeval.metrics.tokenizer_checks import sacrebleu_tokenizers
from nlpeval.text.tokens import MECAB, TOKENIZERS, Tokenizer, tokenizer


@dataclass(frozen=True)
class BleuVariant:
    """The BLEU score that results from one change to the settings or the formula."""

    change: str
    score: float
    note: str  # The metric setting that gives this score, or where this formula is used.


def variants(corpus: Corpus, spec: Spec, system: int) -> list[BleuVariant]:
    """Return one system's BLEU under each other setting, and then under other formulas."""
    by_setting = []
    for change, other in _other_settings(corpus, spec):
        key = spell("bleu", spec.settings | other)
        score = parse_spec(key).measure(corpus)[system].value() or 0.0
        by_setting.append(BleuVariant(change, score, key))
    return [*by_setting, *_other_formulas(corpus, spec, system)]


def _other_settings(corpus: Corpus, spec: Spec) -> Iterator[tuple[str, dict[str, object]]]:
    settings = spec.settings
    lowercase, effective = settings["lowercase"], settings["effective"]
    for name in TOKENIZERS:
        if name != corpus.tokenizer(settings["tokenize"]) and _applies(name, corpus):
            yield f"Tokenizer {name}", {"tokenize": name}
    yield "Case kept" if lowercase else "Lower-cased", {"lowercase": not lowercase}
    for smooth in get_args(bleu.Smoothing):
        if smooth != settings["smooth"]:
            yield f"Smoothing: {smooth}", {"smooth": smooth}
    yield f"Effective order {'off' if effective else 'on'}", {"effective": not effective}


def _applies(name: Tokenizer, corpus: Corpus) -> bool:
    """Return whether to try a tokenizer. MeCab must be installed and suit the language."""
    if name not in MECAB:
        return True
    try:
        return name in sacrebleu_tokenizers(corpus.texts) and bool(tokenizer(name))
    except InputError:
        return False


def _other_formulas(corpus: Corpus, spec: Spec, system: int) -> Iterator[BleuVariant]:
    measure = spec.measure(corpus)[system]
    parts = break_down(measure, spec.settings)
    c, r = parts.candidate_length, parts.reference_length

    _, lengths = corpus.sides(counted_tokens(spec.normalised(corpus), spec.settings).lengths)
    shortest = np.minimum.reduceat(lengths, corpus.first[:-1]).sum()
    penalty = float(bleu.brevity_penalty(np.array([c, shortest], float)))
    note = f"as in Hugging Face's bleu; penalty {penalty:.3f}"
    yield BleuVariant("Shortest reference, not closest", penalty * parts.geometric_mean, note)

    if len(measure) > 1:
        mean = float(measure.each().mean())
        yield BleuVariant("Mean of sentence scores", mean, "corpus BLEU adds up the counts instead")

    misprint = math.exp(c / r - 1) if c < r else 1.0
    note = f"a common misprint; penalty {misprint:.3f} instead of {parts.brevity_penalty:.3f}"
    yield BleuVariant("Penalty exp(c/r − 1)", misprint * parts.geometric_mean, note)

    note = "a mistake in some tutorials, which forget to take the root"
    yield BleuVariant("Product of precisions", parts.brevity_penalty * parts.product, note)


def sacrebleu_call(corpus: Corpus, spec: Spec, system: int) -> str:
    """Return Python code that computes the same score with sacrebleu."""
    settings, used = spec.settings, spec.normalised(corpus)
    setup = (
        "from sacrebleu.metrics import BLEU\n\n"
        f"bleu = BLEU(max_ngram_order={settings['order']}, smooth_method={settings['smooth']!r}, "
        f"effective_order={settings['effective']},\n"
        f"            tokenize={corpus.tokenizer(settings['tokenize'])!r}, "
        f"lowercase={settings['lowercase']})\n"
    )
    if len(used.references) == 1:
        [candidate], [references] = used.candidates[system], used.references
        return f"{setup}bleu.sentence_score({candidate!r}, {list(references)!r})"
    counts = {len(texts) for texts in used.references}
    if len(counts) > 1:
        setup += "# Where a segment lacks a reference, put None, not an empty string.\n"
    if used is not corpus:
        setup += '# First pass each text through unicodedata.normalize("NFC", text).\n'
    streams = ", ".join(f"references_{n + 1}" for n in range(max(counts)))
    return f"{setup}bleu.corpus_score(candidates, [{streams}])"
