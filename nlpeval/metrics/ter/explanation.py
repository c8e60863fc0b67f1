"""Explain a TER score by listing the edits: shifts, substitutions, deletions and insertions."""

from collections import Counter
from typing import NamedTuple

from nlpeval.metrics.common.explanation import (
    Evidence,
    EvidenceTable,
    Explanation,
    Mark,
    Marking,
    Token,
)
from nlpeval.metrics.common.formula import Calculation
from nlpeval.metrics.common.ngrams import ngrams
from nlpeval.metrics.common.segment import Segment, best_of
from nlpeval.metrics.ter.score import tokenizer_of
from nlpeval.utils.wording import counted, joined, plural, quoted

_MAX_WORDS = 300  # Listing the edits needs a search in plain Python, which is slow on long texts.
_KINDS = "shift", "substitution", "deletion", "insertion"
_KEY = {
    Mark.MATCHED: "kept",
    Mark.PARTIAL: "shifted",
    Mark.UNMATCHED: "removed",
    Mark.MISSED: "added",
}


class _EditedWord(str):
    """A word of the candidate that remembers its edits.

    It is a string, so sacrebleu can shift it, and two equal words can be told apart by identity.
    """

    mark = Mark.MATCHED
    edit_numbers: tuple[str, ...] = ()

    def record(self, number: int, mark: Mark) -> None:
        """Remember that the edit with this number changed the word."""
        self.edit_numbers += (str(number),)
        self.mark = mark


class _EditScript(NamedTuple):
    """The edits that turn a candidate into a reference, and both texts with the edits marked."""

    edits: list[tuple[str, str]]  # The kind and the description of each edit.
    candidate: list[Token]
    reference: list[Token]


def explain_ter(segment: Segment) -> Explanation:
    """Explain one candidate's TER score."""
    corpus = segment.corpus
    name = tokenizer_of(corpus, segment.settings["tokenize"])
    candidate, *references = segment.words(corpus.tokens(name, segment.settings["lowercase"]))
    if max(map(len, [candidate, *references])) > _MAX_WORDS:
        cause = f"The edits are only listed for texts of up to {_MAX_WORDS} words."
        return segment.explanation(cause, _calculation(segment, {}))
    scripts = [_edit_script(candidate, reference) for reference in references]
    best, (edits, marked, marked_reference) = best_of(scripts, lambda script: -len(script.edits))
    counts = Counter(kind for kind, _ in edits)
    calculation = _calculation(segment, {plural(kind): counts[kind] for kind in _KINDS})
    numbered = [(number, *edit) for number, edit in enumerate(edits, 1)]
    evidence: Evidence = [
        Marking("Words", segment.pair(marked, marked_reference, best), _KEY),
        EvidenceTable("The edits in order", ["", "edit", "change"], numbered),
    ]
    needed = joined([counted(counts[kind], kind) for kind in _KINDS if counts[kind]])
    cause = f"Turning the candidate into the reference takes {needed or 'no edits'}."
    if len(references) > 1:
        cause += f" {segment.labels[best]} needs the fewest edits, so it is the one that counts."
    return segment.explanation(cause, calculation, evidence, in_view=2)


def _calculation(segment: Segment, edits_by_kind: dict[str, int]) -> Calculation:
    edits, length = segment.details["edits"], segment.details["reference_length"]
    calculation = Calculation(edits=edits, length=length, **edits_by_kind)
    if edits_by_kind:
        calculation.add("edits", " + ".join(edits_by_kind))
    if length:
        whose = "the references' mean" if len(segment.references) > 1 else "the reference's"
        calculation.add("TER", "100 * (edits / length)", f"{whose} length; lower is better")
    else:
        calculation.add("TER", "100" if edits else "0", "the reference is empty")
    return calculation


def _edit_script(candidate: list[str], reference: list[str]) -> _EditScript:
    """Run sacrebleu's search for the fewest edits, and record each edit that it makes."""
    from sacrebleu.metrics import lib_ter

    original = list(map(_EditedWord, candidate))
    words, edits, tried = original, [], 0
    distance = lib_ter.BeamEditDistance(reference)
    while reference:
        gain, shifted, tried = lib_ter._shift(words, reference, distance, tried)
        if gain <= 0 or tried >= lib_ter._MAX_SHIFT_CANDIDATES:
            break
        block, change = _shifted_block(words, shifted, reference)
        edits.append(("shift", change))
        for word in block:
            word.record(len(edits), Mark.PARTIAL)
        words = shifted
    old_words, new_words, marked_reference = iter(words), iter(reference), []
    for operation in distance(words)[1] if reference else "d" * len(words):
        old = None if operation == "i" else next(old_words)
        new = None if operation == "d" else next(new_words)
        if new is not None and old == new:
            marked_reference.append(Token(new, Mark.MATCHED))
            continue
        edits.append(_word_edit(old, new))
        if old is not None:
            old.record(len(edits), Mark.UNMATCHED)
        if new is not None:
            marked_reference.append(Token(new, Mark.MISSED, str(len(edits))))
    marked = [Token(str(word), word.mark, ",".join(word.edit_numbers)) for word in original]
    return _EditScript(edits, marked, marked_reference)


def _shifted_block(
    before: list[_EditedWord], after: list[_EditedWord], reference: list[str]
) -> tuple[list[_EditedWord], str]:
    """Find the block of words that one shift moved, and describe the move.

    A shift swaps two neighbouring blocks, so either could be said to have moved. TER only moves a
    block that the reference has. If the reference has both, the shorter one is chosen.
    """
    moved = [i for i, word in enumerate(before) if word is not after[i]]
    start, end = moved[0], moved[-1] + 1
    middle = next(i for i in moved if before[i] is after[start])
    left, right = before[start:middle], before[middle:end]

    def cost(block: list[_EditedWord]) -> tuple[bool, int]:
        return tuple(block) not in ngrams(reference, len(block)), len(block)

    if cost(left) < cost(right):
        return left, f"move {quoted(' '.join(left))} after {quoted(right[-1])}"
    return right, f"move {quoted(' '.join(right))} before {quoted(left[0])}"


def _word_edit(old: str | None, new: str | None) -> tuple[str, str]:
    if old is None:
        return "insertion", f"add {quoted(new)}"
    if new is None:
        return "deletion", f"remove {quoted(old)}"
    return "substitution", f"replace {quoted(old)} with {quoted(new)}"
