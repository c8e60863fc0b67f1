"""METEOR worked out: the alignment by stage, its chunks and their penalty."""

from collections.abc import Sequence

from nlpeval.core.explanation import Evidence, Explanation, Link, Mark, Marking, Table, Token
from nlpeval.core.wording import counted
from nlpeval.metrics import meteor, overlap
from nlpeval.metrics.segment import Segment, first_best
from nlpeval.text.language import porter_stemmer

_EXACT, _STEM, _SYNONYM = _STAGES = "exact", "stem", "synonym"
_KEY = {**overlap.SHARED_KEY, Mark.MATCHED: "exact", Mark.PARTIAL: "stem or synonym"}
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
    mean = working.add("mean", "precision * recall / (0.9 * precision + 0.1 * recall)")
    penalty = working.add("penalty", "0.5 * (chunks / shared) ** 3", chunks=len(chunks))
    working.add("METEOR", "100 * mean * (1 - penalty)")
    if penalty > 1 - mean:
        words = counted(len(pairs), "aligned word")
        cause = f"The penalty costs most: {words} in {counted(len(chunks), 'chunk')}"
        cause += ", and even one is charged." if len(chunks) == 1 else "."
    else:
        cause = overlap.weaker_side(
            len(pairs), len(candidate), len(reference), "word", recall_weight=9
        )

    given, wanted = (
        overlap.marked(candidate, (), Mark.UNMATCHED),
        overlap.marked(reference, (), Mark.MISSED),
    )
    links = []
    for (i, j), stage in stages.items():
        mark, note = (Mark.MATCHED, "") if stage == _EXACT else (Mark.PARTIAL, stage)
        given[i], wanted[j] = Token(candidate[i], mark, note), Token(reference[j], mark)
        links.append(Link(i, j, mark))
    evidence: Evidence = [
        Marking("Alignment", segment.pair(given, wanted, closest), _KEY, links),
        _chunks_table(chunks, candidate, reference),
        _stages_table(stages, candidate, reference),
    ]
    cause += segment.counting(closest)
    return Explanation.of(segment.measure, cause, working.steps, evidence)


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
    rows: list[list[str | float]] = [
        [number, " ".join(candidate[i] for i, _ in run), " ".join(reference[j] for _, j in run)]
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
