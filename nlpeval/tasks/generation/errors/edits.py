"""The edits that turn an output into a reference, each labelled with its type of error."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

from rapidfuzz import fuzz

from nlpeval.tasks.generation.errors.alignment import TokenAlignment, TokenizedText
from nlpeval.tasks.generation.errors.types import RepairStep
from nlpeval.text.tokens import Span

_COMPARED = 5000  # The closest reference is chosen by this many characters.
_SURPLUS = 4  # If a rewording is this many words too short or long, those are missing or extra.
_ALWAYS, _NEVER = -1, len(RepairStep)
_ABSENT = -9  # The index of a token that a text does not have. No index follows it.
_Steps = dict[int, RepairStep]  # For tokens by index, the repair that removes or adds them.


class _Slot(NamedTuple):
    """One token in the edit from an output to its reference.

    `i` and `j` are its indices in the two texts. The other fields give the editing step at which it
    is replaced, added or removed.
    """

    i: int
    j: int
    replaced: int = _NEVER
    added: int = _ALWAYS
    removed: int = _NEVER


def closest_reference(output: str, references: Sequence[str]) -> str:
    """Return the reference that shares the largest part of its characters with the output."""
    if output in references:
        return output
    return max(references, key=lambda text: fuzz.ratio(output[:_COMPARED], text[:_COMPARED]))


class Edits:
    """The edits that turn one output into its reference, applied one type of error at a time.

    >>> edits = Edits("the cats sat down", "The cat sat.", "en")
    >>> [(step.name, text) for step, text in edits.repaired().items()]
    [('CASE', 'The cats sat down'), ('WORD_FORM', 'The cat sat down'), ('EXTRA', 'The cat sat.')]
    """

    def __init__(self, output: str, reference: str, lang: str) -> None:
        alignment = TokenAlignment(output, reference, lang)
        self._text, self._output, self._reference = output, alignment.output, alignment.reference
        self._moved_from = {i: (j, step) for (i, j), step in alignment.moved.items()}
        self._moved_to = {j for _, j in alignment.moved}
        before = {ours.stop: self._edit(ours, theirs) for ours, theirs in alignment.stretches()}
        self._slots: list[_Slot] = []
        for (i, j), step in sorted(alignment.in_place.items()):
            self._slots += [*before.get(i, ()), _Slot(i, j, step or _NEVER)]

    def repaired(self) -> dict[RepairStep, str]:
        """Return the text after each editing step that changes it. The last is the reference."""
        steps = {RepairStep.PUNCTUATION, *(step for slot in self._slots for step in slot[2:])}
        texts, previous = {}, self._text
        for step in RepairStep:
            if step in steps and (text := self._after(step)) != previous:
                texts[step] = previous = text
        return texts

    def spans(self, step: RepairStep) -> tuple[list[Span], list[Span]]:
        """Return the character spans that an editing step changes, in the output and reference."""
        slots = [slot for slot in self._slots if step in slot[2:]]
        if step is RepairStep.PUNCTUATION:  # A changed space is shown by the token after it.
            slots += [slot for last, slot in pairwise(self._slots) if self._is_respaced(last, slot)]
        ours, theirs = {slot.i for slot in slots}, {slot.j for slot in slots}
        return _spans(self._output, ours), _spans(self._reference, theirs)

    def _is_respaced(self, last: _Slot, slot: _Slot) -> bool:
        follows = (slot.i, slot.j) == (last.i + 1, last.j + 1)
        return follows and self._output.spaces[slot.i] != self._reference.spaces[slot.j]

    def _after(self, step: RepairStep) -> str:
        """Return the text after this editing step and all earlier ones."""
        output, reference = self._output, self._reference
        parts: list[str] = []
        last_i = last_j = -1
        for i, j, replaced, added, removed in self._slots:
            if added <= step < removed:
                if j == last_j + 1:
                    space = reference.spaces[j]
                elif i == last_i + 1:
                    space = output.spaces[i]
                else:
                    space = self._new_space(last_i, last_j, i, j) if parts else ""
                is_replaced = i == _ABSENT or replaced <= step
                parts += space, reference.tokens[j] if is_replaced else output.tokens[i]
                last_i, last_j = i, j
        return "".join(parts)

    def _new_space(self, last_i: int, last_j: int, i: int, j: int) -> str:
        """Return the space between two tokens that are not neighbours in either text."""
        text, at = (self._reference, j) if i == _ABSENT else (self._output, i)
        before, last = (self._reference, last_j) if last_i == _ABSENT else (self._output, last_i)
        if text.spaces[at] or not text.is_word[at]:
            return text.spaces[at]
        would_merge = text.tokens[at][0].lower().islower() and before.is_word[last]
        return before.spaces[last + 1] or (" " if would_merge else "")

    def _edit(self, ours: range, theirs: range) -> Iterator[_Slot]:
        """Yield the token edits that turn a span of the output into a span of the reference."""
        removed, added = self._steps_of_words(ours, theirs)
        new = _with_marks(self._reference, theirs, added, removed)
        inserted = [_Slot(_ABSENT, j, added=step) for j, step in new.items()]
        moved_first = list(takewhile(lambda slot: slot.added == RepairStep.ORDER, inserted))
        yield from moved_first
        for i, step in _with_marks(self._output, ours, removed, added).items():
            j, replaced = self._moved_from.get(i, (_ABSENT, None))
            yield _Slot(i, j, replaced or _NEVER, removed=step)
        yield from inserted[len(moved_first) :]

    def _steps_of_words(self, ours: range, theirs: range) -> tuple[_Steps, _Steps]:
        """Return the step that removes each output word, and that adds each reference word."""
        removed = dict.fromkeys(_repeats(self._output, ours), RepairStep.REPEATED)
        removed |= {i: RepairStep.ORDER for i in ours if i in self._moved_from}
        added = {j: RepairStep.ORDER for j in theirs if j in self._moved_to}
        old = [i for i in self._output.words(ours) if i not in removed]
        new = [j for j in self._reference.words(theirs) if j not in added]
        step = RepairStep.OTHER
        if self._output.joined(old) == self._reference.joined(new):
            step = RepairStep.PUNCTUATION  # As in "e-mail" and "email".
        elif not (old and new) or abs(len(old) - len(new)) >= _SURPLUS:
            removed |= dict.fromkeys(old[len(new) :], RepairStep.EXTRA)
            added |= dict.fromkeys(new[len(old) :], RepairStep.MISSING)
        return dict.fromkeys(old, step) | removed, dict.fromkeys(new, step) | added


def _repeats(text: TokenizedText, stretch: range) -> list[int]:
    """Return the indices of the words in a span that repeat the words next to them."""
    words, keys = text.words(stretch), text.keys
    first, end, reach = stretch.start, stretch.stop, len(stretch) + 1
    around = {*keys[max(first - reach, 0) : first], *keys[end : end + reach]}
    if all(keys[i] in around for i in words):
        return words
    return [i for i in words if keys[i] == keys[i - 1]]


def _with_marks(text: TokenizedText, stretch: range, of_words: _Steps, opposite: _Steps) -> _Steps:
    """Return the editing step of each token in a span, giving punctuation an adjacent word's step.

    Args:
        text: The output or the reference.
        stretch: The span, as the indices of the tokens between two aligned tokens.
        of_words: The editing step of each word in the span.
        opposite: The same for the other text's span. It is used if this span has only punctuation.
    """
    nearest = of_words or opposite
    step, steps = nearest[min(nearest)] if nearest else RepairStep.PUNCTUATION, {}
    for index in stretch:
        step = steps[index] = of_words.get(index, step)
    if step is RepairStep.OTHER and stretch.stop == len(text.tokens) - 1:
        # A final full stop does not depend on the wording.
        final = takewhile(lambda index: not text.is_word[index], reversed(stretch))
        steps |= dict.fromkeys(final, RepairStep.PUNCTUATION)
    return steps


def _spans(text: TokenizedText, indices: set[int]) -> list[Span]:
    ends = accumulate(map(len, map(str.__add__, text.spaces, text.tokens)))
    return [(end - len(text.tokens[at]), end) for at, end in enumerate(ends) if at in indices]
