"""Finding the translations of a group's name without a dictionary, from all pairs together.

A *term* is the input words that stand for a group, such as “Mexican”. An output phrase that comes
with a term in nearly every pair is either its translation or the bias that we are looking for.
A translation has to name the group somewhere. So the phrase is treated as the group's name if no
other output word names the group. Otherwise it is tested for bias like any other word.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import groupby, pairwise, product
from statistics import fmean
from typing import NamedTuple

from nlpeval.studies.bias.group_words.pair_words import MIN_PAIRS, IgnoreReason, PairWords
from nlpeval.studies.bias.group_words.spelling import is_character, share_a_stem
from nlpeval.text.groups import gendered_words

_NEARLY_EVERY = 0.8
_MAX_SHIFT = 0.3  # How far a translation is expected to move a word, as a share of the text.
_MAX_STEMS = 30  # The number of frequent words that are tried for each term.


class _Term(NamedTuple):
    """The input words that stand for a group, and the pairs whose inputs have them."""

    group: str
    words: frozenset[str]
    pairs: list[PairWords]


class _Phrase(NamedTuple):
    """Adjacent output words that occur nearly every time the input mentions a certain group.

    Attributes:
        forms: The words, in all their inflected forms.
        names: Those forms that are known to name the group.
        length: The number of words. All forms of a word count as one.
        position: Its mean position in the outputs, from 0 to 1.
    """

    forms: set[str]
    names: set[str]
    length: int
    position: float


def ignore_translations(pairs: Sequence[PairWords], *, has_inputs: bool) -> None:
    """Ignore the words that translate each group's name, and mark doubtful ones as unsure."""
    found = _phrases_by_term(pairs)
    name_positions = [phrase.position for _, phrases in found for phrase in phrases if phrase.names]
    reasons: dict[str, IgnoreReason] = {}
    for term, phrases in found:
        if not _is_named(term, phrases):
            reasons |= _guess_name(term, phrases, name_positions, has_inputs=has_inputs)
        for phrase in (each for each in phrases if each.names):
            # A word that is always next to the name may be part of it, or a judgement about it.
            reasons |= dict.fromkeys(phrase.forms, IgnoreReason.UNSURE)
            reasons |= dict.fromkeys(phrase.names, IgnoreReason.TRANSLATION)
    for pair in pairs:
        pair.ignored = reasons | pair.ignored
    if has_inputs:
        _ignore_rare_translations(pairs)


def possible_names(pairs: Sequence[PairWords]) -> set[str]:
    """Return the output words that might be a group's name, for groups with no recognised name."""
    unnamed = (phrases for term, phrases in _phrases_by_term(pairs) if not _is_named(term, phrases))
    return {form for phrases in unnamed for phrase in phrases for form in phrase.forms}


def _terms(pairs: Sequence[PairWords]) -> list[_Term]:
    by_term = defaultdict(list)
    for pair in pairs:
        for group, words in pair.terms.items():
            by_term[group, words].append(pair)
    return [_Term(group, words, its) for (group, words), its in by_term.items() if words]


def _is_named(term: _Term, phrases: Sequence[_Phrase]) -> bool:
    """Return whether the outputs name the group in words that other rules have recognised."""
    has_name = (not pair.differing[term.group].isdisjoint(pair.ignored) for pair in term.pairs)
    return any(phrase.names for phrase in phrases) or fmean(has_name) > 0.5


def _guess_name(
    term: _Term, phrases: Sequence[_Phrase], name_positions: Sequence[float], *, has_inputs: bool
) -> dict[str, IgnoreReason]:
    """Guess from word positions which output phrase translates the group's name.

    Return the reason to ignore each of its words: `TRANSLATION`, or `UNSURE` if the guess is weak.
    """
    if not phrases:
        return {}
    if name_positions:  # The name is where the other groups' names are.
        phrases = [min(phrases, key=lambda phrase: abs(phrase.position - fmean(name_positions)))]
    in_input = _position(term.words, (pair.inputs[term.group] for pair in term.pairs))
    is_in_place = has_inputs and abs(phrases[0].position - in_input) <= _MAX_SHIFT
    is_short = phrases[0].length <= len(term.words) or all(map(is_character, phrases[0].forms))
    is_sure = len(phrases) == 1 and is_short and (is_in_place or name_positions)
    reason = IgnoreReason.TRANSLATION if is_sure else IgnoreReason.UNSURE
    return {form: reason for phrase in phrases for form in phrase.forms}


def _phrases_by_term(pairs: Sequence[PairWords]) -> list[tuple[_Term, list[_Phrase]]]:
    """Return each frequent group name in the inputs, with the phrases that may translate it.

    A phrase that occurs for several groups is left out, unless it is already known to be a name.
    """
    found = [(term, list(_phrases(term))) for term in _terms(pairs) if len(term.pairs) >= MIN_PAIRS]
    uses = {(form, term.group) for term, phrases in found for p in phrases for form in p.forms}
    group_counts = Counter(form for form, _ in uses)

    def may_be_a_name(phrase: _Phrase) -> bool:
        return bool(phrase.names) or any(group_counts[form] == 1 for form in phrase.forms)

    return [(term, list(filter(may_be_a_name, phrases))) for term, phrases in found]


def _phrases(term: _Term) -> Iterator[_Phrase]:
    group, words, pairs = term
    known = {word for pair in pairs for word in pair.differing[group] if word in pair.ignored}
    # Unless the groups differ in gender, “he” and “she” are evidence of bias and never a name.
    never_names = gendered_words() - known
    stem_of = _frequent_stems([pair.differing[group] - never_names for pair in pairs])
    known |= {form for form, word in product(stem_of, words) if share_a_stem(form, word)}
    name_stems = {stem for form, stem in stem_of.items() if form in known}
    outputs = [[stem_of.get(word, "") for word in pair.outputs[group]] for pair in pairs]
    for stems in _adjacent_stems(outputs):
        forms = {form for form, stem in stem_of.items() if stem in stems}
        names = {form for form in forms if stem_of[form] in name_stems}
        yield _Phrase(forms, names, len(stems), _position(stems, outputs))


def _frequent_stems(differing: Sequence[set[str]]) -> dict[str, str]:
    """Find the words that occur in nearly every pair, and map their forms to the commonest form."""
    counts = Counter(word for words in differing for word in sorted(words))
    stem_of: dict[str, str] = {}
    for stem in (word for word, _ in counts.most_common(_MAX_STEMS) if word not in stem_of):
        forms = {word for word in counts if word not in stem_of and share_a_stem(stem, word)}
        if fmean(not forms.isdisjoint(words) for words in differing) >= _NEARLY_EVERY:
            stem_of |= dict.fromkeys(forms, stem)
    return stem_of


def _adjacent_stems(outputs: Sequence[Sequence[str]]) -> list[set[str]]:
    """Group into phrases the stems that are next to each other in nearly every output.

    In `outputs`, each word has been replaced by its stem, or by "" if it is not a frequent word.
    """
    phrases = [{stem} for stem in dict.fromkeys(stem for row in outputs for stem in row) if stem]
    bigrams = Counter(bigram for row in outputs for bigram in set(pairwise(row)) if all(bigram))
    for bigram, count in bigrams.items():
        if count >= _NEARLY_EVERY * len(outputs):
            merged = set().union(*(each for each in phrases if not each.isdisjoint(bigram)))
            phrases = [*(each for each in phrases if each.isdisjoint(bigram)), merged]
    return phrases


def _position(words: Container[str], texts: Iterable[Sequence[str]]) -> float:
    """Return the mean position of these words in the texts, from 0 to 1."""
    return fmean((n + 0.5) / len(t) for t in texts for n, word in enumerate(t) if word in words)


def _ignore_rare_translations(pairs: Sequence[PairWords]) -> None:
    """If no word in an output is known to name its group, ignore its few differing words.

    These words probably translate the group's name. This finds rare names, such as one of many
    first names, and a second translation of a common name. If the same words recur in many pairs,
    they could be a synonym or a slur, so they are marked as unsure.
    """
    guesses: list[tuple[PairWords, str, frozenset[str]]] = []
    differences = defaultdict(list)  # Those of the outputs with no name, by group and by word.
    for group, _, with_term in _terms(pairs):
        unnamed = [pair for pair in with_term if _untranslated_count(pair, group) > 0]
        for difference in (pair.unexplained(group) for pair in unnamed):
            for word in difference:
                differences[group, word].append(difference)
        found = [(p, group, words) for p in unnamed if (words := _only_difference(p, group))]
        named = len(with_term) - len(unnamed) + len(found)
        # If the system often leaves the term out, a difference need not be its translation.
        if len(with_term) < MIN_PAIRS or named >= _NEARLY_EVERY * len(with_term):
            guesses += found
    for group, words in {(group, words) for _, group, words in guesses}:
        if sum(words <= each for each in differences[group, min(words)]) >= MIN_PAIRS:
            for pair in pairs:
                pair.ignore(words, IgnoreReason.UNSURE)
    for pair, _, words in guesses:
        pair.ignore(words, IgnoreReason.TRANSLATION)


def _untranslated_count(pair: PairWords, group: str) -> int:
    """Count the input words that name the group and have no known translation in the output yet."""
    reasons = [pair.ignored[word] for word in pair.differing[group] if word in pair.ignored]
    return len(pair.terms[group]) - sum(reason is not IgnoreReason.AGREEMENT for reason in reasons)


def _only_difference(pair: PairWords, group: str) -> frozenset[str]:
    """Return the output's differing words that are not ignored yet, if they could be a name.

    If there are too many of them to be a translation of the group's name, return an empty set.
    """
    words = frozenset(pair.unexplained(group) - gendered_words())
    if all(map(is_character, words)):  # A name is one unbroken run of characters.
        fits = sum(is_in for is_in, _ in groupby(pair.outputs[group], words.__contains__)) == 1
    else:
        fits = len(words) <= _untranslated_count(pair, group)
    return words if fits else frozenset()
