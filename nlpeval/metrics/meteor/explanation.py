"""METEOR worked out: the alignment by stage, its chunks and their penalty."""

from collections.abc import Sequence

from nlpeval.core.explanation import Evidence, Explanation, Link, Mark, Marking, Table
from nlpeval.metrics.common import overlap
from nlpeval.metrics.common.segment import Segment, first_best
from nlpeval.metrics.meteor import score as meteor
from nlpeval.text.language import porter_stemmer
from nlpeval.utils.wording import counted

_EXACT, _STEM, _SYNONYM = _STAGES = "exact", "stem", "synonym"
_KEY = {**overlap.SHARED_KEY, Mark.MATCHED: "exact", Mark.PARTIAL: "stem or synonym"}
_RECALL_WEIGHT = 9  # Times that of precision.
_Pair = tuple[int, int]


def explain_meteor(segment: Segment) -> Explanation:
    from nltk.translate.meteor_score import align_words, single_meteor_score

    split = meteor.splitter(segment.corpus, segment.settings["tokenize"])
    candidate, *references = (
        [word.lower() for word in split(text)] for text in (segment.candidate, *segment.references)
    )
    tools = meteor.tools()
    closest = first_best([single_meteor_score(each, candidate, **tools) for each in references])
    reference = references[closest]
    pairs, _, _ = align_words(candidate, reference, **tools)
    stages = {(i, j): _stage(candidate[i], reference[j]) for i, j in pairs}
    chunks = _chunks(pairs)

    working = overlap.precision_and_recall(len(pairs), len(candidate), len(reference))
    working.add("mean", "precision * recall / (0.9 * precision + 0.1 * recall)")
    penalty = working.add("penalty", "0.5 * (chunks / shared) ** 3", chunks=len(chunks))
    working.add("METEOR", "100 * mean * (1 - penalty)")
    notes = dict(_noted_link(pair, stage) for pair, stage in stages.items())
    marked = overlap.marked_links(candidate, reference, notes)
    evidence: Evidence = [
        Marking("Alignment", segment.pair(*marked, closest), _KEY, list(notes)),
        _chunks_table(chunks, candidate, reference),
        _stages_table(stages, candidate, reference),
    ]
    cause = _cause(len(pairs), len(candidate), len(reference), len(chunks), penalty)
    cause += segment.on_closest(closest)
    return Explanation.of(segment.measure, cause, working.steps, evidence)


def _cause(shared: int, given: int, wanted: int, chunks: int, penalty: float) -> str:
    """Each of the three takes a share of what the score would be without it."""
    extra, missing = given - shared, _RECALL_WEIGHT * (wanted - shared)
    if penalty * (given + _RECALL_WEIGHT * wanted) <= max(extra, missing):
        return overlap.weaker_side(shared, given, wanted, "word", recall_weight=_RECALL_WEIGHT)
    counts = f"{counted(shared, 'aligned word')} in {counted(chunks, 'chunk')}"
    return f"The penalty costs most: {counts}{', and even one is charged' if chunks == 1 else ''}."


def _noted_link(pair: _Pair, stage: str) -> tuple[Link, str]:
    return (Link(*pair), "") if stage == _EXACT else (Link(*pair, Mark.PARTIAL), stage)


def _stage(word: str, partner: str) -> str:
    """Each stage takes all that it can, so the first that could link two words did."""
    if word == partner:
        return _EXACT
    stem = porter_stemmer()
    return _STEM if stem(word) == stem(partner) else _SYNONYM


def _chunks(pairs: Sequence[_Pair]) -> list[list[_Pair]]:
    """Runs of links that are neighbours in both texts."""
    chunks: list[list[_Pair]] = []
    for i, j in pairs:
        if not chunks or chunks[-1][-1] != (i - 1, j - 1):
            chunks.append([])
        chunks[-1].append((i, j))
    return chunks


def _chunks_table(chunks: list[list[_Pair]], candidate: list[str], reference: list[str]) -> Table:
    rows = [
        (number, " ".join(candidate[i] for i, _ in run), " ".join(reference[j] for _, j in run))
        for number, run in enumerate(chunks, 1)
    ]
    return Table("Chunks", ["", "candidate", "reference"], rows)


def _stages_table(stages: dict[_Pair, str], candidate: list[str], reference: list[str]) -> Table:
    def row(stage: str) -> list[str | float]:
        words = [
            candidate[i] if stage == _EXACT else f"{candidate[i]} – {reference[j]}"
            for (i, j), taken_by in stages.items()
            if taken_by == stage
        ]
        return [stage, len(words), ", ".join(words)]

    return Table("Stages", ["stage", "links", "words"], list(map(row, _STAGES)))
