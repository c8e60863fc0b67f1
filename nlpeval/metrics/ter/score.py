"""TER (translation edit rate), with the same results as sacrebleu.

A segment's statistics are the fewest edits to any reference, and the mean reference length.
"""

from typing import Literal

import numpy as np
from rapidfuzz.distance import Levenshtein

from nlpeval.core.measure import Display, Interval, Measure
from nlpeval.core.notices import Notice, warning
from nlpeval.metrics.bleu.score import SACREBLEU
from nlpeval.metrics.corpus import Corpus, TokenizerSetting, Tokens
from nlpeval.text.tokens import WITHOUT_SPACES, Tokenizer, tokenizer_signature
from nlpeval.utils.arrays import Floats, Ints, Mask, ratio
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.parallel import in_threads
from nlpeval.utils.wording import counted, figure, numbered

# Below this sum of squared lengths, sacrebleu finishes sooner than Numba could compile the loop.
COMPILE_FROM = 600_000
_PAIRS_AT_ONCE = 200  # Compiled code cannot be cancelled, so it runs in small batches.
# The beam search only goes wrong after about 25 edits, so lower counts need no checking.
_SUSPECT_FROM = 20
_NOTABLE_EXCESS = 0.5  # Warn if the search's errors add this many points to a system's TER.


def ter(
    corpus: Corpus,
    *,
    lowercase: bool = True,
    tokenize: Literal["auto", "none", "13a", "zh", "char", "ja-mecab", "ko-mecab"] = "auto",
) -> list[Measure]:
    """Score each system with TER. `docs/methods/metrics.md` describes the settings."""
    name = tokenizer_of(corpus, tokenize)
    tokens = corpus.tokens(name, lowercase)
    edits = np.minimum.reduceat(_edits(corpus, tokens), corpus.first[:-1], axis=1)
    _, lengths = corpus.sides(tokens.lengths)
    mean_length = np.add.reduceat(lengths, corpus.first[:-1]) / np.diff(corpus.first)
    signature = (
        f"{corpus.nrefs}|case:{'lc' if lowercase else 'mixed'}"
        f"|tok:{'tercom' if name == 'none' else tokenizer_signature(name)}"
        f"|norm:no|punct:yes|asian:no|{SACREBLEU}"
    )
    excess = _excess_edits(corpus, tokens, edits)
    is_inflated = 100 * ratio(excess.sum(axis=1), mean_length.sum(), 0) >= _NOTABLE_EXCESS
    notices = (
        (_inflated_notice(edits, excess, mean_length, is_inflated),) if is_inflated.any() else ()
    )
    return [
        Measure(
            Display(
                "TER",
                signature=signature,
                details=_details,
                notices=notices if is_inflated[system] else (),
            ),
            np.column_stack([system_edits, mean_length]),
            _score,
            higher_is_better=False,
            interval=Interval(is_skewed=True),
        )
        for system, system_edits in enumerate(edits)
    ]


def tokenizer_of(corpus: Corpus, setting: TokenizerSetting) -> Tokenizer:
    """Return TER's tokenizer. By default it splits only at spaces, if the script has them."""
    name = corpus.tokenizer(setting)
    return "none" if setting == "auto" and name not in WITHOUT_SPACES else name


def _edits(corpus: Corpus, tokens: Tokens) -> Ints:
    """Count the edits from each candidate to each of its references, as systems × references."""
    if (tokens.lengths**2).sum() < COMPILE_FROM:
        from sacrebleu.metrics.lib_ter import translation_edit_rate

        texts = tokens.strings()
        by_pair = [
            translation_edit_rate(texts[c], texts[r])[0] for c, r in cancellable(corpus.pairs())
        ]
        return corpus.by_reference(by_pair).astype(int)
    from nlpeval.metrics.common import kernels

    edits = np.zeros((len(corpus.candidates), corpus.first[-1]), np.int64)

    def count(pairs: Ints) -> None:
        kernels.count_edits(tokens.ids, tokens.starts, corpus.owner, pairs, edits)

    first, *others = np.array_split(np.arange(edits.size), edits.size // _PAIRS_AT_ONCE + 1)
    with kernels.logging_compilation():
        count(first)
    in_threads(count, others)
    return edits


def _excess_edits(corpus: Corpus, tokens: Tokens, edits: Ints) -> Ints:
    """Return how many more edits TER counts than plain edit distance does, for each segment.

    Allowing shifts should never add edits, so any excess means that TER's search missed matches.
    """
    candidates, _ = corpus.sides(np.arange(len(corpus.texts)))
    excess = np.zeros_like(edits)
    for system, segment in cancellable(np.argwhere(edits >= _SUSPECT_FROM).tolist()):
        candidate = tokens.of(candidates[system, segment])
        references = range(corpus.first[segment], corpus.first[segment + 1])
        plain = min(Levenshtein.distance(candidate, tokens.of(r)) for r in references)
        excess[system, segment] = max(edits[system, segment] - plain, 0)
    return excess


def _inflated_notice(edits: Ints, excess: Ints, lengths: Floats, is_inflated: Mask) -> Notice:
    """Return one warning for all systems, with the figures of the worst affected system."""
    worst = excess.sum(axis=1).argmax()
    segments = np.flatnonzero(excess[worst])
    score, too_much = (100 * counts[worst].sum() / lengths.sum() for counts in (edits, excess))
    there, plain = (
        100 * counts[worst, segments].sum() / lengths[segments].sum()
        for counts in (edits, edits - excess)
    )
    others = int(is_inflated.sum()) - 1
    also = f" This also affects {counted(others, 'other system')}." if others else ""
    message = (
        f"The TER of {figure(score)} is at least {figure(too_much)} points too high. On "
        f"{numbered('segment', segments.tolist())} TER is {figure(there)}, but plain edit "
        f"distance, which should never be lower, gives {figure(plain)}. The cause is that TER, "
        f"as in sacrebleu, misses matching words that are over 25 tokens apart.{also} Split long "
        "texts into aligned sentences."
    )
    return warning("ter-inflated", message)


def _score(stats: Floats) -> Floats:
    edits, length = stats[..., 0], stats[..., 1]
    without_reference = np.where(edits > 0, 1.0, 0.0)  # sacrebleu's convention.
    return 100 * np.where(length > 0, ratio(edits, length), without_reference)


def _details(stats: Floats) -> dict[str, object]:
    return {"edits": int(stats[0]), "reference_length": float(stats[1])}
