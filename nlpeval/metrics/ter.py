"""TER, equal to sacrebleu's. A row is: fewest edits, mean reference length."""

from typing import Literal

import numpy as np

from nlpeval.core.arrays import Floats, Ints, ratio
from nlpeval.core.measure import Measure
from nlpeval.metrics.bleu import SACREBLEU
from nlpeval.metrics.corpus import Corpus, Tokens

# Below this sum of squared lengths, sacrebleu is done before the kernel could compile.
COMPILE_FROM = 600_000


def ter(
    corpus: Corpus,
    *,
    lowercase: bool = True,
    tokenize: Literal["auto", "none", "13a", "zh", "char"] = "auto",
) -> list[Measure]:
    name = corpus.tokenizer(tokenize)
    if tokenize == "auto" and name not in ("zh", "char"):
        name = "none"
    tokens = corpus.tokens(name, lowercase)
    edits = np.minimum.reduceat(_edits(corpus, tokens), corpus.first[:-1], axis=1)
    _, lengths = corpus.sides(tokens.lengths)
    mean_length = np.add.reduceat(lengths, corpus.first[:-1]) / np.diff(corpus.first)
    signature = (
        f"{corpus.nrefs}|case:{'lc' if lowercase else 'mixed'}"
        f"|tok:{'tercom' if name == 'none' else name}|norm:no|punct:yes|asian:no|{SACREBLEU}"
    )
    return [
        Measure(
            title="TER",
            stats=np.column_stack([system_edits, mean_length]),
            finish=_score,
            signature=signature,
            details=_details,
            higher_is_better=False,
        )
        for system_edits in edits
    ]


def _edits(corpus: Corpus, tokens: Tokens) -> Ints:
    if (tokens.lengths**2).sum() < COMPILE_FROM:
        from sacrebleu.metrics.lib_ter import translation_edit_rate

        texts = tokens.strings()
        by_pair = [translation_edit_rate(texts[c], texts[r])[0] for c, r in corpus.pairs()]
        return corpus.by_reference(by_pair).astype(int)
    from nlpeval.metrics import kernels

    edits = np.zeros((len(corpus.candidates), corpus.first[-1]), np.int64)
    kernels.run(kernels.count_edits, tokens.ids, tokens.starts, corpus.owner, edits)
    return edits


def _score(stats: Floats) -> Floats:
    edits, length = stats[..., 0], stats[..., 1]
    without_reference = np.where(edits > 0, 1.0, 0.0)  # sacrebleu's convention.
    return 100 * np.where(length > 0, ratio(edits, length), without_reference)


def _details(stats: Floats) -> dict[str, object]:
    return {"edits": int(stats[0]), "reference_length": float(stats[1])}
