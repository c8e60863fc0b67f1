"""TER worked out: each shift, and then each word that is replaced, deleted or inserted."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from nlpeval.core.explanation import Evidence, Explanation, Mark, Marking, Table, Token
from nlpeval.core.formula import Working
from nlpeval.metrics.common.ngrams import ngrams
from nlpeval.metrics.common.segment import Segment, first_best
from nlpeval.metrics.ter.score import tokenizer_of
from nlpeval.utils.wording import capitalised, counted, joined, plural, quoted

_LONGEST = 300  # Words. The search that keeps its steps is plain Python.
_SHIFT, _SUBSTITUTION, _DELETION, _INSERTION = "shift", "substitution", "deletion", "insertion"
_KINDS = _SHIFT, _SUBSTITUTION, _DELETION, _INSERTION
_KEY = {
    Mark.MATCHED: "kept",
    Mark.PARTIAL: "shifted",
    Mark.UNMATCHED: "taken out",
    Mark.MISSED: "put in",
}


class _Word(str):
    """A candidate's word. It keeps its history through the shifts, apart from its twins."""

    def __init__(self, _: str) -> None:
        self.mark = Mark.MATCHED
        self.edits: list[int] = []

    def record(self, edit: int, mark: Mark) -> None:
        self.edits.append(edit)
        self.mark = mark

    def token(self) -> Token:
        return Token(str(self), self.mark, ",".join(map(str, self.edits)))


class _Edit(NamedTuple):
    kind: str
    change: str


class _Script(NamedTuple):
    edits: list[_Edit]
    candidate: list[Token]
    reference: list[Token]


def explain_ter(segment: Segment) -> Explanation:
    corpus = segment.corpus
    name = tokenizer_of(corpus, segment.settings["tokenize"])
    candidate, *references = segment.words(corpus.tokens(name, segment.settings["lowercase"]))
    working = Working(edits=segment.details["edits"], length=segment.details["reference_length"])
    if max(map(len, [candidate, *references])) > _LONGEST:
        _add_rate(working, segment)
        cause = f"Edits are listed only for texts of up to {_LONGEST} words."
        return Explanation.of(segment.measure, cause, working.steps)
    scripts = [_script(candidate, reference) for reference in references]
    closest = first_best([-len(script.edits) for script in scripts])
    edits, given, wanted = scripts[closest]
    counts = Counter(edit.kind for edit in edits)
    kinds = {plural(kind): counts[kind] for kind in _KINDS}
    working.add("edits", " + ".join(kinds), note="", **kinds)
    _add_rate(working, segment)
    numbered = [(number, *edit) for number, edit in enumerate(edits, 1)]
    evidence: Evidence = [
        Marking("Words", segment.pair(given, wanted, closest), _KEY),
        Table("The edits in order", ["", "edit", "change"], numbered),
    ]
    cause = _cause(counts)
    if len(references) > 1:
        cause += f" {segment.label(closest)} needs the fewest."
    return Explanation.of(segment.measure, cause, working.steps, evidence, in_view=2)


def _add_rate(working: Working, segment: Segment) -> None:
    if segment.details["reference_length"]:
        whose = "the references' mean" if len(segment.references) > 1 else "the reference's"
        working.add("TER", "100 * (edits / length)", f"{whose} length; lower is better")
    else:
        working.add("TER", "100" if segment.details["edits"] else "0", "the reference is empty")


def _cause(counts: Counter[str]) -> str:
    if not counts:
        return "No edit is needed."
    (commonest, most), *others = counts.most_common()
    edits = joined([counted(counts[kind], kind) for kind in _KINDS if counts[kind]])
    if not others or others[0][1] == most:
        return f"It takes {edits}."
    return f"{capitalised(plural(commonest))} cost most: it takes {edits}."


def _script(candidate: list[str], reference: list[str]) -> _Script:
    """sacrebleu's search, with its steps kept."""
    from sacrebleu.metrics import lib_ter

    original = list(map(_Word, candidate))
    words, edits, tried = original, [], 0
    distance = lib_ter.BeamEditDistance(reference)
    while reference:
        gain, shifted, tried = lib_ter._shift(words, reference, distance, tried)
        if gain <= 0 or tried >= lib_ter._MAX_SHIFT_CANDIDATES:
            break
        block, change = _shift_between(words, shifted, reference)
        edits.append(_Edit(_SHIFT, change))
        for word in block:
            word.record(len(edits), Mark.PARTIAL)
        words = shifted
    trace = distance(words)[1] if reference else "d" * len(words)
    wanted = []
    for old, new in _pairs(words, reference, trace):
        if new is not None and old == new:
            wanted.append(Token(new, Mark.MATCHED))
            continue
        edits.append(_word_edit(old, new))
        if old is not None:
            old.record(len(edits), Mark.UNMATCHED)
        if new is not None:
            wanted.append(Token(new, Mark.MISSED, str(len(edits))))
    return _Script(edits, [word.token() for word in original], wanted)


def _shift_between(
    before: list[_Word], after: list[_Word], reference: list[str]
) -> tuple[list[_Word], str]:
    """A shift swaps two neighbouring blocks. Only one that the reference has can have moved."""
    moved = [at for at, word in enumerate(before) if word is not after[at]]
    start, end = moved[0], moved[-1] + 1
    middle = next(at for at in moved if before[at] is after[start])
    left, right = before[start:middle], before[middle:end]

    def cost(block: list[_Word]) -> tuple[bool, int]:
        return tuple(block) not in ngrams(reference, len(block)), len(block)

    if cost(left) < cost(right):
        return left, f"{quoted(' '.join(left))} to after {quoted(right[-1])}"
    return right, f"{quoted(' '.join(right))} to before {quoted(left[0])}"


def _pairs(
    words: list[_Word], reference: list[str], trace: str
) -> Iterator[tuple[_Word | None, str | None]]:
    given, wanted = iter(words), iter(reference)
    for operation in trace:
        yield None if operation == "i" else next(given), None if operation == "d" else next(wanted)


def _word_edit(old: str | None, new: str | None) -> _Edit:
    if old is None:
        return _Edit(_INSERTION, quoted(new))
    if new is None:
        return _Edit(_DELETION, quoted(old))
    return _Edit(_SUBSTITUTION, f"{quoted(old)} becomes {quoted(new)}")
