"""TER, equal to sacrebleu's. A row is: fewest edits, mean reference length."""

from typing import Literal

import numpy as np
from rapidfuzz.distance import Levenshtein

from nlpeval.core.measure import Display, Measure
from nlpeval.core.notices import Notice, warning
from nlpeval.metrics.bleu.score import SACREBLEU
from nlpeval.metrics.corpus import Corpus, TokenizerSetting, Tokens
from nlpeval.text.tokens import WITHOUT_SPACES, Tokenizer, tokenizer_signature
from nlpeval.utils.arrays import Floats, Ints, Mask, ratio
from nlpeval.utils.cancellation import cancellable
from nlpeval.utils.parallel import in_threads
from nlpeval.utils.wording import counted, figure, numbered

# Below this sum of squared lengths, sacrebleu is done before the kernel could compile.
COMPILE_FROM = 600_000
_PAIRS_AT_ONCE = 200  # Compiled code passes no checkpoint, so it is given a little at a time.
# An alignment needs about 25 edits to leave the search's beam, so a count below this is sound.
_SUSPECT_FROM = 20
_NOTABLE_EXCESS = 0.5  # In points of the whole set's TER.


def ter(
    corpus: Corpus,
    *,
    lowercase: bool = True,
    tokenize: Literal["auto", "none", "13a", "zh", "char", "ja-mecab", "ko-mecab"] = "auto",
) -> list[Measure]:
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
    excess = _excess(corpus, tokens, edits)
    is_inflated = 100 * ratio(excess.sum(axis=1), mean_length.sum(), 0) >= _NOTABLE_EXCESS
    notices = (_inflated(edits, excess, mean_length, is_inflated),) if is_inflated.any() else ()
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
        )
        for system, system_edits in enumerate(edits)
    ]


def tokenizer_of(corpus: Corpus, setting: TokenizerSetting) -> Tokenizer:
    """Unless told otherwise, Tercom splits at spaces alone."""
    name = corpus.tokenizer(setting)
    return "none" if setting == "auto" and name not in WITHOUT_SPACES else name


def _edits(corpus: Corpus, tokens: Tokens) -> Ints:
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
    with kernels.telling_of_compiling():
        count(first)
    in_threads(count, others)
    return edits


def _excess(corpus: Corpus, tokens: Tokens, edits: Ints) -> Ints:
    """The edits beyond the plain edit distance, which a full search would never exceed."""
    candidates, _ = corpus.sides(np.arange(len(corpus.texts)))
    excess = np.zeros_like(edits)
    for system, segment in cancellable(np.argwhere(edits >= _SUSPECT_FROM).tolist()):
        candidate = tokens.of(candidates[system, segment])
        references = range(corpus.first[segment], corpus.first[segment + 1])
        plain = min(Levenshtein.distance(candidate, tokens.of(r)) for r in references)
        excess[system, segment] = max(edits[system, segment] - plain, 0)
    return excess


def _inflated(edits: Ints, excess: Ints, lengths: Floats, is_inflated: Mask) -> Notice:
    """One warning for all systems, with the figures of the one that is hit hardest."""
    worst = excess.sum(axis=1).argmax()
    segments = np.flatnonzero(excess[worst])
    score, too_much = (100 * counts[worst].sum() / lengths.sum() for counts in (edits, excess))
    there, plain = (
        100 * counts[worst, segments].sum() / lengths[segments].sum()
        for counts in (edits, edits - excess)
    )
    others = int(is_inflated.sum()) - 1
    also = f" It also raises the TER of {counted(others, 'other system')}." if others else ""
    message = (
        f"The TER of {figure(score)} is at least {figure(too_much)} too high: it is "
        f"{figure(there)} on {numbered('segment', segments.tolist())}, where the plain edit rate, "
        f"with no moves, is {figure(plain)}. As in sacrebleu, the search loses an alignment that "
        f"drifts by over 25 tokens.{also} Split long texts into aligned sentences."
    )
    return warning("ter-inflated", message)


def _score(stats: Floats) -> Floats:
    edits, length = stats[..., 0], stats[..., 1]
    without_reference = np.where(edits > 0, 1.0, 0.0)  # sacrebleu's convention.
    return 100 * np.where(length > 0, ratio(edits, length), without_reference)


def _details(stats: Floats) -> dict[str, object]:
    return {"edits": int(stats[0]), "reference_length": float(stats[1])}
