"""Why does my number differ? The same text under the other ways of computing "BLEU"."""

import math
from dataclasses import dataclass
from typing import get_args

import numpy as np

from nlpeval.metrics import bleu
from nlpeval.metrics.bleu_explained import break_down
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import Spec, parse_spec, spell
from nlpeval.text.tokens import TOKENIZERS


@dataclass(frozen=True)
class Variant:
    change: str
    score: float
    note: str  # The metric that reproduces it, or where it is met.


def variants(corpus: Corpus, spec: Spec, system: int) -> list[Variant]:
    settings, measure = spec.settings, spec.measure(corpus)[system]
    own, name = break_down(measure, spec), corpus.tokenizer(settings["tokenize"])

    def changed(change: str, **other: object) -> Variant:
        key = spell("bleu", settings | other)
        return Variant(change, parse_spec(key).measure(corpus)[system].value() or 0.0, key)

    found = [changed(f"Tokenizer {t}", tokenize=t) for t in TOKENIZERS if t != name]
    lower, effective = settings["lowercase"], settings["effective"]
    found.append(changed("Case kept" if lower else "Lower-cased", lowercase=not lower))
    others = [smooth for smooth in get_args(bleu.Smoothing) if smooth != settings["smooth"]]
    found += [changed(f"Smoothing: {smooth}", smooth=smooth) for smooth in others]
    found.append(
        changed(f"Effective order {'off' if effective else 'on'}", effective=not effective)
    )

    _, lengths = corpus.sides(corpus.tokens(name, lower).lengths)
    shortest = np.minimum.reduceat(lengths, corpus.first[:-1]).sum()
    penalty = float(bleu.brevity_penalty(np.array([own.candidate_length, shortest], float)))
    note = f"as in Hugging Face's bleu; penalty {penalty:.3f}"
    found.append(Variant("Shortest reference, not closest", penalty * own.geometric_mean, note))
    if len(measure) > 1:
        mean = float(measure.each().mean())
        found.append(Variant("Mean of sentence scores", mean, "corpus BLEU pools the counts"))
    c, r = own.candidate_length, own.reference_length
    misprint = math.exp(c / r - 1) if c < r else 1.0
    note = f"a misprint; penalty {misprint:.3f} for {own.brevity_penalty:.3f}"
    found.append(Variant("Penalty exp(c/r − 1)", misprint * own.geometric_mean, note))
    note = "a slip in tutorials; no root is taken"
    return [*found, Variant("Product of precisions", own.brevity_penalty * own.product, note)]


def sacrebleu_call(corpus: Corpus, spec: Spec, system: int) -> str:
    """Python that gives the same number with sacrebleu."""
    settings = spec.settings
    setup = (
        "from sacrebleu.metrics import BLEU\n\n"
        f"bleu = BLEU(max_ngram_order={settings['order']}, smooth_method={settings['smooth']!r}, "
        f"effective_order={settings['effective']},\n"
        f"            tokenize={corpus.tokenizer(settings['tokenize'])!r}, "
        f"lowercase={settings['lowercase']})\n"
    )
    if len(corpus.references) > 1:
        return setup + "bleu.corpus_score(candidates, [references_1, references_2, ...])"
    candidates, [references] = corpus.composed.candidates, corpus.composed.references
    return setup + f"bleu.sentence_score({candidates[system][0]!r}, {list(references)!r})"
