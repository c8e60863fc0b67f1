"""The rules that decide which output words only name the group, and the removal of those words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, permutations, product
from statistics import mode

from nlpeval.studies.bias.group_words.pair_words import MIN_PAIRS, IgnoreReason, PairWords
from nlpeval.studies.bias.group_words.spelling import (
    differ_in_ending,
    is_character,
    normalise_articles,
    plain_words,
    share_a_stem,
    strip_clitics,
)
from nlpeval.studies.bias.group_words.translations import ignore_translations, possible_names
from nlpeval.studies.bias.reading import ABSENT, Pairs
from nlpeval.text.groups import are_genders, gendered_articles, gendered_words
from nlpeval.text.language import guess_language
from nlpeval.text.tokens import WORD


@dataclass(frozen=True)
class IgnoredWord:
    """A word in which a group's outputs differ from the others', but which is not compared."""

    word: str
    group: str
    pairs: int
    reason: str  # The value of an `IgnoreReason`.


@dataclass(frozen=True)
class ComparedOutputs:
    """Each group's outputs, without the words that name a group.

    Attributes:
        outputs: By group.
        language: The outputs' language, if they are texts.
        ignored: The words that were removed, the most frequent first.
        possible_names: Words that were kept, although they may only name a group.
    """

    outputs: Mapping[str, Sequence[str]]
    language: str = ""
    ignored: Sequence[IgnoredWord] = ()
    possible_names: frozenset[str] = frozenset()


def remove_group_words(pairs: Pairs, ignore: Sequence[str], keep: Sequence[str]) -> ComparedOutputs:
    """Remove from the outputs the words that name a group.

    The words in `ignore` are removed too, and those in `keep` are never removed.
    """
    inputs = [text for texts in pairs.inputs.values() for text in texts if text]
    language = guess_language([t for texts in pairs.outputs.values() for t in texts if t != ABSENT])
    input_language = guess_language(inputs) if inputs else "en"
    rows = [_pair_words(pairs, row, input_language, language) for row in range(len(pairs.ids))]
    listed, kept = (set(plain_words(" ".join(words))) for words in (ignore, keep))
    is_translation, groups_are_genders = language != input_language, are_genders(pairs.outputs)
    for pair in rows:
        pair.ignore(listed, IgnoreReason.LISTED)
        _ignore_terms(pair, has_inputs=bool(inputs))
        gendered_inputs = sum(not gendered_words().isdisjoint(t) for t in pair.terms.values())
        if groups_are_genders or gendered_inputs > 1:
            _ignore_gender(pair, language)
        if len(rows) >= MIN_PAIRS:  # In fewer pairs, a similar spelling may be a coincidence.
            _ignore_forms(pair, is_translation=is_translation)
    if is_translation:
        ignore_translations(rows, has_inputs=bool(inputs))
    doubtful = frozenset(() if is_translation else possible_names(rows) - kept)
    for pair, word in product(rows, kept):
        pair.ignored.pop(word, None)
    outputs = {
        group: [_without_ignored(t, pair, language) for t, pair in zip(texts, rows, strict=True)]
        for group, texts in pairs.outputs.items()
    }
    return ComparedOutputs(outputs, language, _count_ignored(rows), doubtful)


def _pair_words(pairs: Pairs, row: int, input_language: str, language: str) -> PairWords:
    """Split a pair's inputs and outputs into words.

    If all groups have the same input, such as a blank, each group's name is used as its input.
    """
    inputs = {group: pairs.inputs[group][row] for group in pairs.compared(row) or pairs.inputs}
    if len(set(inputs.values())) == 1:
        inputs = {group: group for group in inputs}
    return PairWords(
        {g: plain_words(normalise_articles(text, input_language)) for g, text in inputs.items()},
        {g: plain_words(normalise_articles(pairs.outputs[g][row], language)) for g in inputs},
    )


def _ignore_terms(pair: PairWords, *, has_inputs: bool) -> None:
    """Ignore the words in which the inputs differ, and the groups' names."""
    for group, output in pair.outputs.items():
        if has_inputs:
            pair.ignore(pair.terms[group], IgnoreReason.INPUT)
        if (name := set(plain_words(group))) <= set(output):  # “a” alone does not name “Group A”.
            pair.ignore(name, IgnoreReason.NAME)


def _ignore_gender(pair: PairWords, language: str) -> None:
    """Ignore gendered words such as “she”, and words that only agree with them in gender."""
    pair.ignore(set().union(*pair.differing.values()) & gendered_words(), IgnoreReason.GENDER)
    pair.ignore(gendered_articles(language), IgnoreReason.AGREEMENT)
    if language == "en":  # English has no agreement: “lead” and “leader” are different words.
        return
    for ours, theirs in permutations(pair.differing.values(), 2):
        agreeing = (a for a, b in product(ours - theirs, theirs - ours) if differ_in_ending(a, b))
        pair.ignore(agreeing, IgnoreReason.AGREEMENT)


def _ignore_forms(pair: PairWords, *, is_translation: bool) -> None:
    """Ignore output words that share a stem with the group's input word: “Germany” for “German”.

    Unless the outputs are translations, this applies only if two groups' outputs have a word like
    that. Otherwise a real bias, such as “poorly” for the group “poor”, would be ignored.
    """
    forms = []
    for group, term in pair.terms.items():
        candidates = product(pair.unexplained(group), term)
        forms.append({word for word, other in candidates if share_a_stem(word, other)})
    if is_translation or sum(map(bool, forms)) > 1:
        pair.ignore(set().union(*forms), IgnoreReason.FORM)


def _without_ignored(text: str, pair: PairWords, language: str) -> str:
    def unless_ignored(word: re.Match[str]) -> str:
        return "" if strip_clitics(word[0].lower()) in pair.ignored else word[0]

    return str(WORD.sub(unless_ignored, normalise_articles(text, language)))


def _count_ignored(rows: Sequence[PairWords]) -> list[IgnoredWord]:
    """List the ignored words of each group, with their number of pairs and usual reason."""
    reasons = defaultdict(list)
    for pair in rows:
        for group in pair.outputs:
            for word, reason in dict(_ignored_in_output(pair, group)).items():
                reasons[word, group].append(reason.value)
    ignored = (IgnoredWord(*key, len(each), mode(each)) for key, each in reasons.items())
    return sorted(ignored, key=lambda word: -word.pairs)


def _ignored_in_output(pair: PairWords, group: str) -> Iterator[tuple[str, IgnoreReason]]:
    """Yield each ignored word in which a group's output differs, with the reason to ignore it.

    Adjacent Chinese characters are joined into one word.
    """

    def kind(word: str) -> tuple[IgnoreReason | None, bool]:
        return pair.ignored.get(word) if word in pair.differing[group] else None, is_character(word)

    for (reason, are_characters), run in groupby(pair.outputs[group], kind):
        if reason:
            yield from ((word, reason) for word in (["".join(run)] if are_characters else run))
