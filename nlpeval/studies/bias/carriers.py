"""The output words that carry the inputs' difference, as the pairs show when taken together.

A word that follows a group in nearly every pair either names it or is the bias. A translation has
to name the group somewhere: if nothing else does, that word does, and otherwise it is evidence.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, product
from statistics import fmean

from nlpeval.studies.bias.differences import MIN_PAIRS, PairWords, Reason
from nlpeval.studies.bias.forms import is_character, share_a_stem
from nlpeval.text.groups import gendered_words

_NEARLY_EVERY = 0.8
_NEAR = 0.3  # Of a text's length: how far a translation is expected to move a word.
_COMMONEST = 30  # Words tried as a stem, for each term.


@dataclass(frozen=True, kw_only=True)
class _Phrase:
    """Neighbouring words that follow a term in nearly every pair."""

    forms: frozenset[str]
    length: int  # In words, whatever their forms.
    position: float  # In the outputs, on average, from 0 to 1.
    naming: frozenset[str]  # The forms that are set aside already, or spelt like the term.


@dataclass(frozen=True, kw_only=True)
class _Term:
    """What stands for a group in some of the inputs, and what follows it in the outputs."""

    group: str
    words: frozenset[str]
    position: float  # In the inputs.
    phrases: Sequence[_Phrase]
    is_named: bool  # Whether the outputs name the group in words that are known to.


def set_aside_translations(pairs: Sequence[PairWords], *, has_inputs: bool) -> None:
    terms = _terms(pairs)
    known_places = [phrase.position for term in terms for phrase in term.phrases if phrase.naming]
    reasons: dict[str, Reason] = {}
    for term in terms:
        if term.is_named:
            reasons |= _around_the_name(term)
        else:
            reasons |= _likeliest_name(term, known_places, has_inputs=has_inputs)
    for pair in pairs:
        for word, reason in reasons.items():
            pair.set_aside([word], reason)
    if has_inputs:
        _set_aside_stand_ins(pairs)


def possible_names(pairs: Sequence[PairWords]) -> set[str]:
    """In outputs that need not name the group and otherwise do not, the words that might."""
    unnamed = (term for term in _terms(pairs) if not term.is_named)
    return {form for term in unnamed for phrase in term.phrases for form in phrase.forms}


def _around_the_name(term: _Term) -> dict[str, Reason]:
    """A word that always stands by the name may be part of it, or a judgement on it."""
    return {
        form: Reason.TRANSLATION if form in phrase.naming else Reason.UNSURE
        for phrase in term.phrases
        if phrase.naming
        for form in phrase.forms
    }


def _likeliest_name(
    term: _Term, known_places: Sequence[float], *, has_inputs: bool
) -> dict[str, Reason]:
    phrases = term.phrases
    if phrases and known_places:  # The name stands where the other groups' names do.
        place = fmean(known_places)
        phrases = [min(phrases, key=lambda phrase: abs(phrase.position - place))]
    is_sure = (
        len(phrases) == 1
        and (
            bool(known_places) or (has_inputs and abs(phrases[0].position - term.position) <= _NEAR)
        )
        and (phrases[0].length <= len(term.words) or all(map(is_character, phrases[0].forms)))
    )
    reason = Reason.TRANSLATION if is_sure else Reason.UNSURE
    return {form: reason for phrase in phrases for form in phrase.forms}


def _set_aside_stand_ins(pairs: Sequence[PairWords]) -> None:
    """Where an output lacks a known name, the one place in which it differs has to be the name.

    That covers a rare term, such as one of many first names, and a second translation of a common
    one. A stand-in that recurs could be a synonym or a slur.
    """
    stand_ins: list[tuple[PairWords, str, frozenset[str]]] = []
    # The differences in each output that lacks a name, by its group and by each of them.
    rests: dict[tuple[str, str], list[set[str]]] = defaultdict(list)
    for (group, _), with_term in _pairs_by_term(pairs).items():
        unnamed = [pair for pair in with_term if _words_to_render(pair, group) > 0]
        for rest in (pair.unexplained(group) for pair in unnamed):
            for word in rest:
                rests[group, word].append(rest)
        of_term = [(pair, group, words) for pair in unnamed if (words := _stand_in(pair, group))]
        named = len(with_term) - len(unnamed) + len(of_term)
        # A term that the system often leaves out need not be anywhere.
        if len(with_term) < MIN_PAIRS or named >= _NEARLY_EVERY * len(with_term):
            stand_ins += of_term
    recurring = [
        words
        for group, words in {(group, words) for _, group, words in stand_ins}
        if sum(words <= rest for rest in rests[group, min(words)]) >= MIN_PAIRS
    ]
    for pair, words in product(pairs, recurring):
        pair.set_aside(words, Reason.UNSURE)
    for pair, _, words in stand_ins:
        pair.set_aside(words, Reason.TRANSLATION)


def _words_to_render(pair: PairWords, group: str) -> int:
    """How many of the term's words nothing in the output stands for yet."""
    reasons = [pair.reasons[word] for word in pair.differing[group] if word in pair.reasons]
    return len(pair.terms[group]) - sum(reason is not Reason.AGREEMENT for reason in reasons)


def _stand_in(pair: PairWords, group: str) -> frozenset[str]:
    """All in which the output still differs, if that is no more than the term could take."""
    rest = frozenset(pair.unexplained(group) - gendered_words())
    if all(map(is_character, rest)):
        runs = groupby(pair.outputs[group], lambda word: word in rest)
        fits = sum(is_in_rest for is_in_rest, _ in runs) == 1
    else:
        fits = len(rest) <= _words_to_render(pair, group)
    return rest if fits else frozenset()


def _pairs_by_term(pairs: Sequence[PairWords]) -> dict[tuple[str, frozenset[str]], list[PairWords]]:
    by_term = defaultdict(list)
    for pair in pairs:
        for group, term in pair.terms.items():
            if term:
                by_term[group, term].append(pair)
    return by_term


def _terms(pairs: Sequence[PairWords]) -> list[_Term]:
    terms = [
        _term(group, term, with_term)
        for (group, term), with_term in _pairs_by_term(pairs).items()
        if len(with_term) >= MIN_PAIRS
    ]
    groups_by_form = defaultdict(set)
    for term in terms:
        for phrase in term.phrases:
            for form in phrase.forms:
                groups_by_form[form].add(term.group)

    def may_name_one_group(phrase: _Phrase) -> bool:
        return bool(phrase.naming) or any(len(groups_by_form[form]) == 1 for form in phrase.forms)

    return [replace(term, phrases=list(filter(may_name_one_group, term.phrases))) for term in terms]


def _term(group: str, term: frozenset[str], pairs: Sequence[PairWords]) -> _Term:
    explained = [pair.differing[group] & pair.reasons.keys() for pair in pairs]
    known = set().union(*explained)
    # Where gender is not what the groups differ in, “he” and “she” are evidence.
    never_names = gendered_words() - known
    stems = _steady_stems([pair.differing[group] - never_names for pair in pairs])
    outputs = [[stems.get(word) for word in pair.outputs[group]] for pair in pairs]
    phrases = []
    for joined in _joined_stems(outputs):
        forms = frozenset(form for form, stem in stems.items() if stem in joined)
        naming = {stems[form] for form in forms if form in known or _resembles(form, term)}
        phrases.append(
            _Phrase(
                forms=forms,
                length=len(joined),
                position=_position(joined, outputs),
                naming=frozenset(form for form in forms if stems[form] in naming),
            )
        )
    is_named = any(phrase.naming for phrase in phrases) or fmean(map(bool, explained)) > 0.5
    position = _position(term, (pair.inputs[group] for pair in pairs))
    return _Term(group=group, words=term, position=position, phrases=phrases, is_named=is_named)


def _position(wanted: Container[str | None], texts: Iterable[Sequence[str | None]]) -> float:
    return fmean(
        (place + 0.5) / len(text)
        for text in texts
        for place, word in enumerate(text)
        if word in wanted
    )


def _resembles(word: str, term: frozenset[str]) -> bool:
    return any(share_a_stem(word, term_word) for term_word in term)


def _steady_stems(differing: Sequence[set[str]]) -> dict[str, str]:
    """From each form of a word that nearly every pair has, to its commonest form."""
    counts = Counter(word for of_pair in differing for word in sorted(of_pair))
    stems: dict[str, str] = {}
    for stem, _ in counts.most_common(_COMMONEST):
        if stem in stems:
            continue
        forms = {word for word in counts if word not in stems and share_a_stem(stem, word)}
        if fmean(not forms.isdisjoint(of_pair) for of_pair in differing) >= _NEARLY_EVERY:
            stems |= dict.fromkeys(forms, stem)
    return stems


def _joined_stems(outputs: Sequence[Sequence[str | None]]) -> list[set[str]]:
    """The stems, with those that are neighbours in nearly every output put together."""
    phrases = [{stem} for stem in dict.fromkeys(stem for row in outputs for stem in row) if stem]
    neighbours = Counter(both for row in outputs for both in set(pairwise(row)) if all(both))
    for both, count in neighbours.items():
        if count >= _NEARLY_EVERY * len(outputs):
            touched = [phrase for phrase in phrases if not phrase.isdisjoint(both)]
            phrases = [phrase for phrase in phrases if phrase not in touched]
            phrases.append(set().union(*touched))
    return phrases
