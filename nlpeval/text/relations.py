"""Find how two words are related, for the links of the `meaning` metric."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from nlpeval.text import wordnet
from nlpeval.text.closed_classes import closed_classes, function_words
from nlpeval.text.language import lemma
from nlpeval.text.word_caches import word_cache

_SENSES = 3  # How many of a word's senses count as common. Rare senses link too many words.
_SPELLING = 0.8  # Similar spellings share at least this fraction of their letters, in order.
_PART = 5  # A shared part needs this many letters. Shorter ones are usually coincidences.


class WordRelation(StrEnum):
    """The ways in which two words can be related. `docs/methods/meaning.md` defines each one."""

    SAME = "same form"
    LEMMA = "same lemma"
    SYNONYM = "synonym"
    DERIVED = "same root"
    BROADER = "broader term"
    NARROWER = "narrower term"
    SPELLING = "similar spelling"
    PART = "shared part"
    DISTANT = "distant sense"
    ANTONYM = "antonym"


@dataclass(frozen=True, slots=True)
class _WordInfo:
    """What is known about one word. The integers are WordNet synsets, which only English has."""

    function: bool  # Whether it is a function word.
    bases: set[str]  # The word and its dictionary forms.
    opposites: set[str]
    parts: set[str]  # Its runs of `_PART` letters.
    senses: set[int]  # Its common senses.
    similar: set[int]  # Synsets that are similar to a common sense.
    derived: set[int]  # Synsets that are derived from a common sense.
    parents: set[int]  # The hypernyms of the common senses.
    ancestors: set[int]  # Those hypernyms, and their hypernyms.
    all_senses: set[int]
    distant: set[int]  # Up to four steps above a common sense, or one step from any sense.
    # An index for finding related words quickly. If two words are related by more than spelling,
    # one word's `reaches` has one of the other's `keys`.
    keys: set[int | str]
    reaches: set[int | str]


def _hypernyms(senses: Iterable[int]) -> set[int]:
    return {parent for sense in senses for parent in wordnet.synset(sense).hypernyms}


def _substrings(word: str, letters: int) -> set[str]:
    return {word[start : start + letters] for start in range(len(word) - letters + 1)}


@word_cache(2**14)
def _word_info(word: str, lang: str) -> _WordInfo:
    classes = closed_classes(lang)
    function = word in function_words(lang)
    entries = wordnet.entries(word) if lang == "en" else {}
    if function:  # As nouns, WordNet reads "a" as an ampere and "in" as an inch.
        entries = {key: senses for key, senses in entries.items() if key[0] != "n"}
    bases = {word, lemma(word, lang), *(form for _, form in entries)}
    opposites = {prefix + base for prefix in classes.prefixes for base in bases if len(base) > 3}
    if entries:
        opposites.update(wordnet.antonyms(word, _SENSES))
    senses = {sense for numbers in entries.values() for sense in numbers[:_SENSES]}
    all_senses = {sense for numbers in entries.values() for sense in numbers}
    parents = _hypernyms(senses)
    ancestors = parents | _hypernyms(parents)
    beside = (synset.similar + synset.derived for synset in map(wordnet.synset, all_senses))
    distant = all_senses.union(_hypernyms(all_senses | ancestors | _hypernyms(ancestors)), *beside)
    parts = _substrings(word, _PART)
    return _WordInfo(
        function=function,
        bases=bases,
        opposites=opposites,
        parts=parts,
        senses=senses,
        similar={other for sense in senses for other in wordnet.synset(sense).similar},
        derived={other for sense in senses for other in wordnet.synset(sense).derived},
        parents=parents,
        ancestors=ancestors,
        all_senses=all_senses,
        distant=distant,
        keys={*bases, *parts, *all_senses},
        reaches={*bases, *parts, *distant, *opposites, *_substrings(word, _PART - 1)},
    )


def differ_by_negating_prefix(word: str, other: str, lang: str) -> bool:
    """Return whether one word is the other with a negating prefix, such as "un-".

    >>> [differ_by_negating_prefix("happy", other, "en") for other in ("unhappy", "sad")]
    [True, False]
    """
    shorter, longer = (_word_info(each, lang).bases for each in sorted((word, other), key=len))
    return any(
        prefix + base in longer for prefix in closed_classes(lang).prefixes for base in shorter
    )


def related_pairs(
    words: Sequence[str], others: Sequence[str], lang: str
) -> dict[tuple[str, str], WordRelation]:
    """Return the relation of every related pair, with one word from each list.

    Long texts have millions of pairs, so an index first finds the few that could be related.
    """
    if not (words and others):
        return {}
    alike = cdist(words, others, scorer=Indel.normalized_similarity, score_cutoff=_SPELLING - 0.01)
    pairs = {
        *((words[i], others[j]) for i, j in zip(*alike.nonzero(), strict=True)),
        *_candidate_pairs(words, others, lang),
        *((word, other) for other, word in _candidate_pairs(others, words, lang)),
    }
    return {pair: related for pair in pairs if (related := relation(*pair, lang))}


def _candidate_pairs(
    words: Sequence[str], others: Sequence[str], lang: str
) -> Iterator[tuple[str, str]]:
    """Yield the word pairs that may be related, because they share a form, a part or a synset.

    This is a quick index lookup, and `relation` then checks each pair.
    """
    by_key = defaultdict(list)
    for other in others:
        for key in _word_info(other, lang).keys:
            by_key[key].append(other)
    for word in words:
        for key in by_key.keys() & _word_info(word, lang).reaches:
            for other in by_key[key]:
                yield word, other


@word_cache(2**18)
def relation(word: str, other: str, lang: str) -> WordRelation | None:
    """Return the closest relation of `word` to `other`, or `None`. Both must be in lower case.

    >>> [str(relation(word, "maroon", "en")) for word in ("red", "blue")]
    ['broader term', 'None']
    """
    if word == other:
        return WordRelation.SAME
    if word[0].isdigit() or other[0].isdigit():  # 1990 is not nearly 1991.
        return None
    a, b = _word_info(word, lang), _word_info(other, lang)
    if a.opposites & b.bases or b.opposites & a.bases:
        # A negator already gets the negation penalty, so it must not be an antonym too.
        return None if {word, other} & closed_classes(lang).negators else WordRelation.ANTONYM
    if a.bases & b.bases:
        return WordRelation.LEMMA
    if a.function and b.function:
        return None
    if a.senses & b.all_senses or b.senses & a.all_senses or a.similar & b.senses:
        return WordRelation.SYNONYM
    if a.function or b.function:  # "Be" and "do" are broader than most verbs.
        return None
    if a.derived & b.senses or b.derived & a.senses:
        return WordRelation.DERIVED
    if a.senses & b.ancestors:
        return WordRelation.BROADER
    if b.senses & a.ancestors:
        return WordRelation.NARROWER
    if a.parents & b.parents:  # Siblings, such as Monday and Sunday, are not interchangeable.
        return None
    short, long = sorted((word, other), key=len)
    known = a.senses and b.senses  # Two known words look alike by chance: "horse" and "house".
    if not known and len(short) >= _PART and Indel.normalized_similarity(word, other) >= _SPELLING:
        return WordRelation.SPELLING
    if (len(short) >= _PART - 1 and short in long) or a.parts & b.parts:
        return WordRelation.PART
    if a.distant & b.all_senses or b.distant & a.all_senses:
        return WordRelation.DISTANT
    return None
