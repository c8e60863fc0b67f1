"""Explain a METEOR score: the aligned words, the chunks that they form, and the chunk penalty."""

from collections.abc import Sequence

from nlpeval.metrics.common import overlap
from nlpeval.metrics.common.explanation import (
    Evidence,
    EvidenceTable,
    Explanation,
    Link,
    Mark,
    Marking,
)
from nlpeval.metrics.common.segment import Segment, best_of
from nlpeval.metrics.meteor import score as meteor
from nlpeval.text.language import porter_stemmer
from nlpeval.utils.wording import counted

_KEY = {**overlap.SHARED_KEY, Mark.MATCHED: "exact", Mark.PARTIAL: "stem or synonym"}
_RECALL_WEIGHT = 9  # METEOR weighs recall nine times as much as precision.
_Pair = tuple[int, int]


def explain_meteor(segment: Segment) -> Explanation:
    """Explain one candidate's METEOR score."""
    from nltk.translate.meteor_score import align_words, single_meteor_score

    split = meteor.splitter(segment.corpus, segment.settings["tokenize"])
    tools = meteor.nltk_arguments()
    candidate, *references = (
        [word.lower() for word in split(text)] for text in (segment.candidate, *segment.references)
    )
    best, reference = best_of(
        references, lambda each: single_meteor_score(each, candidate, **tools)
    )
    pairs, _, _ = align_words(candidate, reference, **tools)
    chunks = _chunks(pairs)

    calculation = overlap.precision_and_recall(len(pairs), len(candidate), len(reference))
    calculation.add("mean", "precision * recall / (0.9 * precision + 0.1 * recall)")
    penalty = calculation.add("penalty", "0.5 * (chunks / shared) ** 3", chunks=len(chunks))
    calculation.add("METEOR", "100 * mean * (1 - penalty)")

    notes: dict[Link, str] = {}
    stages: dict[str, list[str]] = {"exact": [], "stem": [], "synonym": []}
    stem = porter_stemmer()
    for i, j in pairs:
        # NLTK tries exact matches, then stems, then synonyms, and keeps the first that fits.
        if candidate[i] == reference[j]:
            notes[Link(i, j)] = ""
            stages["exact"].append(candidate[i])
        else:
            stage = "stem" if stem(candidate[i]) == stem(reference[j]) else "synonym"
            notes[Link(i, j, Mark.PARTIAL)] = stage
            stages[stage].append(f"{candidate[i]} – {reference[j]}")
    texts = segment.pair(*overlap.marked_links(candidate, reference, notes), best)
    by_chunk = [
        (number, " ".join(candidate[i] for i, _ in run), " ".join(reference[j] for _, j in run))
        for number, run in enumerate(chunks, 1)
    ]
    by_stage = [(stage, len(words), ", ".join(words)) for stage, words in stages.items()]
    evidence: Evidence = [
        Marking("Alignment", texts, _KEY, list(notes)),
        EvidenceTable("Chunks", ["", "candidate", "reference"], by_chunk),
        EvidenceTable("Stages", ["stage", "matches", "words"], by_stage),
    ]
    cause = _cause(len(pairs), len(candidate), len(reference), len(chunks), penalty)
    return segment.explanation(cause, calculation, evidence, best=best)


def _cause(shared: int, length: int, ref_length: int, chunks: int, penalty: float) -> str:
    """Name the part that lowers the score most: precision, recall or the chunk penalty."""
    extra, missing = length - shared, _RECALL_WEIGHT * (ref_length - shared)
    if penalty * (length + _RECALL_WEIGHT * ref_length) <= max(extra, missing):
        return overlap.weaker_side(shared, length, ref_length, "word", recall_weight=_RECALL_WEIGHT)
    if chunks == 1:
        return (
            "The chunk penalty lowers the score most. It applies even if the word order is right."
        )
    return (
        f"The chunk penalty lowers the score most: the {counted(shared, 'matched word')} are split "
        f"into {chunks:,} separate runs, called chunks."
    )


def _chunks(pairs: Sequence[_Pair]) -> list[list[_Pair]]:
    """Group the aligned words into runs that are adjacent in both texts."""
    chunks: list[list[_Pair]] = []
    for i, j in pairs:
        if not chunks or chunks[-1][-1] != (i - 1, j - 1):
            chunks.append([])
        chunks[-1].append((i, j))
    return chunks
