"""Setting aside the words that name the group, which are never evidence. All others are."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, permutations, product
from statistics import mode

from nlpeval.studies.bias.carriers import possible_names, set_aside_translations
from nlpeval.studies.bias.differences import MIN_PAIRS, PairWords, Reason, pair_words
from nlpeval.studies.bias.forms import (
    bare,
    differ_in_ending,
    is_character,
    share_a_stem,
    with_plain_articles,
)
from nlpeval.studies.bias.reading import Pairs
from nlpeval.text.groups import are_genders, gendered_articles, gendered_words
from nlpeval.text.language import guess_language
from nlpeval.text.tokens import WORD, words


@dataclass(frozen=True, kw_only=True)
class AsideWord:
    """A word in which a group's outputs differ from another's, and which is not compared."""

    word: str
    group: str
    pairs: int
    reason: Reason


@dataclass(frozen=True, kw_only=True)
class Naming:
    language: str  # Of the outputs.
    outputs: Mapping[str, Sequence[str]]  # By group, without the words that are set aside.
    set_aside: Sequence[AsideWord] = ()  # The commonest first.
    possible_names: frozenset[str] = frozenset()  # Compared, though they may only name a group.


def find_naming(pairs: Pairs, *, ignore: Sequence[str], keep: Sequence[str]) -> Naming:
    inputs = [text for texts in pairs.inputs.values() for text in texts if text]
    language = guess_language([text for texts in pairs.outputs.values() for text in texts])
    input_language = guess_language(inputs) if inputs else "en"
    rows = [
        pair_words(pairs, row, input_lang=input_language, output_lang=language)
        for row in range(len(pairs.ids))
    ]
    listed, kept = _word_set(ignore), _word_set(keep)
    is_translation = language != input_language
    groups_are_genders = are_genders(pairs.outputs)
    for pair in rows:
        pair.set_aside(listed, Reason.LISTED)
        _set_aside_terms(pair, has_inputs=bool(inputs))
        if groups_are_genders or _inputs_differ_in_gender(pair):
            _set_aside_gender(pair, language)
        if len(rows) >= MIN_PAIRS:  # In fewer, a likeness may well be an accident.
            _set_aside_forms(pair, is_translation=is_translation)
    doubted: set[str] = set()
    if is_translation:
        set_aside_translations(rows, has_inputs=bool(inputs))
    else:
        doubted = possible_names(rows)
    for pair, word in product(rows, kept):
        pair.reasons.pop(word, None)
    return Naming(
        language=language,
        outputs={
            group: [
                _without(with_plain_articles(text, language), pair)
                for text, pair in zip(texts, rows, strict=True)
            ]
            for group, texts in pairs.outputs.items()
        },
        set_aside=_aside_words(rows),
        possible_names=frozenset(doubted - kept),
    )


def _word_set(texts: Sequence[str]) -> set[str]:
    return {bare(word) for text in texts for word in words(text)}


def _set_aside_terms(pair: PairWords, *, has_inputs: bool) -> None:
    for group, output in pair.outputs.items():
        if has_inputs:
            pair.set_aside(pair.terms[group], Reason.INPUT)
        name = _word_set([group])
        if name <= set(output):  # All of it: “Group A” is not named by “a”.
            pair.set_aside(name, Reason.NAME)


def _inputs_differ_in_gender(pair: PairWords) -> bool:
    return sum(not gendered_words().isdisjoint(term) for term in pair.terms.values()) > 1


def _set_aside_gender(pair: PairWords, language: str) -> None:
    for differing in pair.differing.values():
        pair.set_aside(differing & gendered_words(), Reason.GENDER)
    pair.set_aside(gendered_articles(language), Reason.AGREEMENT)
    if language == "en":  # It has no agreement: “lead” and “leader” are two words.
        return
    for ours, theirs in permutations(pair.differing.values(), 2):
        agreeing = (a for a, b in product(ours - theirs, theirs - ours) if differ_in_ending(a, b))
        pair.set_aside(agreeing, Reason.AGREEMENT)


def _set_aside_forms(pair: PairWords, *, is_translation: bool) -> None:
    """“Germany” against “Mexico” names the groups. “Poorly” against “well” does not.

    In another language, a word that is spelt like the term needs no such counterpart.
    """
    forms = [
        {
            word
            for word, term_word in product(pair.unexplained(group), term)
            if share_a_stem(word, term_word)
        }
        for group, term in pair.terms.items()
    ]
    if is_translation or sum(map(bool, forms)) > 1:
        pair.set_aside(set().union(*forms), Reason.FORM)


def _without(text: str, pair: PairWords) -> str:
    rest: str = WORD.sub(
        lambda word: "" if bare(word[0].lower()) in pair.reasons else word[0], text
    )
    return rest


def _aside_words(rows: Sequence[PairWords]) -> list[AsideWord]:
    reasons: dict[tuple[str, str], list[Reason]] = defaultdict(list)  # One for each pair.
    for pair in rows:
        for group in pair.outputs:
            for word, reason in dict(_aside_in_output(pair, group)).items():
                reasons[word, group].append(reason)
    aside_words = (
        AsideWord(word=word, group=group, pairs=len(of_word), reason=mode(of_word))
        for (word, group), of_word in reasons.items()
    )
    return sorted(aside_words, key=lambda aside: -aside.pairs)


def _aside_in_output(pair: PairWords, group: str) -> Iterator[tuple[str, Reason]]:
    def reason_for(word: str) -> Reason | None:
        return pair.reasons.get(word) if word in pair.differing[group] else None

    for reason, neighbours in groupby(pair.outputs[group], reason_for):
        if reason is None:
            continue
        for are_characters, run in groupby(neighbours, is_character):
            for word in ["".join(run)] if are_characters else run:
                yield word, reason
